"""From sources to a cohort."""

from collections.abc import Mapping

from genequorum.cohort.build import build_cohort
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.join import by_series, join_cohorts
from genequorum.errors import InputError
from genequorum.source.read import read_source
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services
from genequorum.study.schema import CohortEntry


def read_cohort(
    source: Source,
    settings: CohortSettings,
    services: Services,
    one_of_many: bool = False,
    external: bool = False,
) -> Cohort:
    label, *reserved = settings.reserved_columns()
    dataset = read_source(source, services, label=label, reserved=reserved, every_probe=external)
    return build_cohort(dataset, settings, one_of_many, external)


def read_training(entries: Mapping[str, CohortEntry], services: Services) -> Cohort:
    parts: dict[str, Cohort] = {}
    several = len(entries) > 1
    for name, entry in entries.items():
        try:
            cohort = read_cohort(entry.source, entry.cohort, services, several)
        except InputError as error:
            raise type(error)(f"Cohort {name!r}: " * several + str(error)) from None
        cohort.samples["cohort"] = cohort.provenance["entry"] = name
        merged = len(cohort.provenance.get("geo", [])) > 1
        parts |= by_series(cohort, f"{name}-" * several) if merged else {name: cohort}
    if len(parts) == 1:
        return cohort
    return join_cohorts(parts, next(iter(entries.values())).cohort)
