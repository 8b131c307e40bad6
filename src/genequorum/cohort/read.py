"""From a source to its cohort."""

from genequorum.cohort.build import build_cohort
from genequorum.cohort.cohort import Cohort
from genequorum.source.read import read_source
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services


def read_cohort(source: Source, settings: CohortSettings, services: Services) -> Cohort:
    dataset = read_source(
        source, services, label=settings.label, reserved=settings.reserved_columns()
    )
    return build_cohort(dataset, settings)
