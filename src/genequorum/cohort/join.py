"""Several cohorts as one table of samples, in which each keeps its own values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from genequorum.cohort.build import MIN_PATIENTS, ONE_CLASS
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.order import default_order
from genequorum.cohort.outcomes import check_enough, in_unit, same_unit
from genequorum.cohort.overlap import seen_before
from genequorum.errors import InputError
from genequorum.names import label_key, listed, name_key
from genequorum.study.data import CohortSettings


def by_series(cohort: Cohort, prefix: str) -> dict[str, Cohort]:
    """Merged GEO series are cohorts of their own. The first keeps the notes."""
    series, parts = cohort.columns["series"], {}
    for name in series.unique():
        parts[prefix + name] = cohort.take((series == name).to_numpy())
        cohort = replace(cohort, notes=[], dropped=cohort.dropped[:0])
    return parts


def without_repeats(parts: Mapping[str, Cohort]) -> tuple[dict[str, Cohort], pd.DataFrame]:
    """A patient stays in the first cohort that has them. The table has all who were left out."""
    kept: dict[str, Cohort] = {}
    dropped = []
    for name, part in parts.items():
        for earlier, known in kept.items():
            if len(part.samples) and (seen := seen_before(part, known)).any():
                reason = f"the same patient is in cohort {earlier}"
                gone = pd.DataFrame({"sample": part.samples.index[seen], "reason": reason})
                part = replace(part.take(~seen), dropped=pd.concat([part.dropped, gone]))
        if len(part.samples):
            kept[name] = part
        dropped.append(part.dropped.assign(cohort=name))
    return kept, pd.concat(dropped)


def shared_classes(parts: Mapping[str, Cohort], declared: list[str]) -> dict[str, str]:
    """One spelling for each class of each cohort, in the order of the study's classes."""
    written = [name for part in parts.values() for name in part.classes]
    key = label_key(written)
    first = {key(name): name for name in reversed(written)}
    held = {}
    for name, part in parts.items():
        patients = part.samples.groupby("class")["patient"].nunique()
        held[name] = {key(own) for own in patients.index[patients >= MIN_PATIENTS]}
        if len(held[name]) < 2:
            found = ", ".join(f"{own!r} has {size}" for own, size in patients.items())
            raise InputError(f"In cohort {name!r}, {found}. {ONE_CLASS}")
    for name, own in held.items():
        others = set().union(*(keys for other, keys in held.items() if other != name))
        if others and len(own & others) < 2:
            raise InputError(
                f"Cohort {name!r} has the classes {listed(parts[name].classes, 6)}, and the others "
                f"have {listed(sorted(first[one] for one in others), 6)}. Give them the same names "
                "with `classes` under each `cohort`, as in {case: [tumour], control: [normal]}."
            )
    order = [*map(key, declared), *map(key, default_order(first.values()))]
    return {
        name: first[key(name)] for name in sorted(written, key=lambda own: order.index(key(own)))
    }


def join_cohorts(parts: Mapping[str, Cohort], settings: CohortSettings) -> Cohort:
    """`settings` are the first cohort's."""
    (parts, dropped), first = without_repeats(parts), next(iter(parts.values()))
    spelling = {name: name for name in first.classes}
    if settings.label:
        spelling = shared_classes(parts, list(settings.classes or []))
    tables, columns, headings = [], [], {}  # type: ignore[var-annotated]
    for name, part in parts.items():
        check_enough(part.samples, f"cohort {name!r}", share=0.3)
        own = in_unit(part.samples, part.provenance["time_unit"], settings.time_unit)
        stated = part.provenance["time_unit"] and settings.time_unit
        if settings.time and not stated and not same_unit(own["time"], first.samples["time"]):
            raise InputError(
                f"Times run to {own['time'].max():g} in cohort {name!r}, and to "
                f"{first.samples['time'].max():g} in the first. Give each cohort its `time_unit`."
            )
        tables.append(own.assign(cohort=name, **{"class": own["class"].map(spelling)}))
        named = part.columns.rename(columns=lambda text: headings.setdefault(name_key(text), text))
        columns.append(named.loc[:, ~named.columns.duplicated()])
    samples = pd.concat(tables)
    # Where cohorts use one name for different things, the cohort tells them apart.
    for role in ("patient", "batch", "plate", "site"):
        reused = (samples.groupby(role)["cohort"].transform("nunique") > 1) & (samples[role] != "")
        samples[role] = np.where(reused, samples["cohort"] + ":" + samples[role], samples[role])
    samples = samples.assign(name=samples.index)
    reused = samples.index.duplicated(keep=False)
    samples.index = pd.Index(
        np.where(reused, samples["cohort"] + ":" + samples["name"], samples["name"]), name="sample"
    )
    check_enough(samples, "all cohorts together")
    digests = (own.provenance.get("sha256", {}).items() for own in parts.values())
    return Cohort(
        values=np.zeros((0, len(samples))),
        genes=first.genes[:0],
        samples=samples,
        columns=pd.concat(columns).fillna("").set_axis(samples.index),
        dropped=dropped,
        classes=list(dict.fromkeys(spelling.values())),
        notes=[f"{name}: {note}" for name, own in parts.items() for note in own.notes],
        provenance={
            "sha256": {
                f"{name}: {f}": md
                for name, own in zip(parts, digests, strict=True)
                for f, md in own
            },
            "time_unit": settings.time_unit,
        },
        parts=dict(parts),
    )
