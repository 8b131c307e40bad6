"""Choose a study's samples, and say why each other sample was left out."""

import numpy as np
import pandas as pd
from natsort import natsorted

from genequorum.blocks import by_rows, row_blocks
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.covariates import blank_cells, check_categories
from genequorum.cohort.exclusions import failed_samples, normals_among_tumours, normals_in_survival
from genequorum.cohort.labels import assign_classes, match_class
from genequorum.cohort.outcomes import STRATA, check_enough, check_label, read_outcome
from genequorum.cohort.patients import column, describe_samples
from genequorum.errors import InputError
from genequorum.names import UNKNOWN, label_key, listed, look_up, name_key, require_name
from genequorum.source.dataset import Dataset
from genequorum.study.data import CohortSettings
from genequorum.study.schema import TRAINING

MIN_PATIENTS = 3
MAX_CLASSES = 50
MAX_SAMPLES = 50_000
ONE_CLASS = (
    f"A training cohort needs two classes of at least {MIN_PATIENTS} patients: with one class, the "
    "difference between classes cannot be told from that between cohorts. Leave this cohort out."
)


def build_cohort(
    dataset: Dataset, settings: CohortSettings, one_of_many: bool = False, external: bool = False
) -> Cohort:
    """Samples are sorted by id, so the order of the user's rows and columns changes nothing."""
    where = dataset.provenance.get("samples_from", "the sample table")
    notes, dropped = list(dataset.notes), dict(dataset.dropped)
    table = dataset.samples.loc[natsorted(sorted(dataset.values.columns))].rename_axis("sample")

    def without(reasons: pd.Series) -> pd.DataFrame:
        """The table less the samples that have a reason."""
        reasons = reasons[reasons != ""]
        dropped.update(reasons.to_dict())
        return table.drop(reasons.index)

    label = str(column(table, settings.outcome_columns[0], where).name)
    for name, values in settings.keep.items():
        table = without(not_kept(column(table, name, where), values, where))
    if settings.label:
        if not settings.classes:
            check_label(table, label, where)
        named = f"column {label!r} of {where}"
        # An external cohort may have taken its map of classes from the study.
        may_lack = one_of_many or (external and isinstance(settings.classes, dict))
        classes, order, said = assign_classes(table[label], settings.classes, named, may_lack)
        outcomes, notes = classes.to_frame("class"), notes + said
        table = without(table.loc[classes == "", label].map(lambda cell: no_class(cell, label)))
    else:
        if settings.time:
            table = without(normals_in_survival(table))
        outcomes, order = read_outcome(table, settings, where), STRATA[settings.kind]
        table = without(outcomes.pop("reason"))
    if len(table):
        table = without(failed_samples(dataset.values)[table.index])
    if len(table) and settings.label:
        table = without(normals_among_tumours(table, label))
    if len(table) > MAX_SAMPLES:
        raise InputError(
            f"{where} has {len(table):,} samples, past the limit of {MAX_SAMPLES:,}. "
            "Choose some with `keep`."
        )
    if table.empty:
        raise InputError(
            f"No sample in {where} has both values and an outcome in column {label!r}."
        )

    samples = describe_samples(table, settings, where, notes)
    samples, small = outcomes.loc[table.index].join(samples).assign(cohort=TRAINING), {}
    if settings.label:
        small = small_classes(samples, order, f"column {label!r} of {where}", one_of_many)
    elif not one_of_many:
        check_enough(samples, where)
    notes += [f"Left out {reason}." for reason in small.values()]
    table = without(samples["class"].map(lambda name: small.get(name, "")))
    positions = dataset.values.columns.get_indexer(table.index)
    cohort = Cohort(
        values=compactly(dataset.values.to_numpy(float), positions),
        genes=dataset.genes.rename_axis("gene"),
        samples=samples.loc[table.index],
        columns=table,
        dropped=pd.DataFrame(natsorted(dropped.items()), columns=["sample", "reason"], dtype=str),
        classes=[name for name in order if name not in small],
        notes=notes,
        provenance=dataset.provenance
        | {"time_unit": settings.time_unit, "patients_named": bool(settings.patient)},
    )
    if external and dataset.undetected is not None:
        cohort.undetected = np.argwhere(dataset.undetected.to_numpy()[:, positions])
    return cohort


def compactly(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """These columns, in half the memory where that changes no value, as with whole counts."""
    fits = all(
        np.array_equal(values[rows], values[rows].astype(np.float32), equal_nan=True)
        for rows in row_blocks(*values.shape)
    )
    return by_rows(lambda own: own.astype(np.float32 if fits else float).take(columns, 1), values)


def check_columns(cohort: Cohort, settings: CohortSettings) -> None:
    """Check the settings that shape the evaluation but not the cohort."""
    where = cohort.provenance.get("samples_from", "the sample table")
    for name in (*settings.confounders, *settings.covariates):
        for conflicts in (part.provenance.get("conflicts", {}) for part in cohort.each()):
            if differing := look_up(name, conflicts):
                raise InputError(conflicts[differing])
    for name in settings.confounders:
        column(cohort.columns, name, where)
    outcome = {name_key(name) for name in settings.outcome_columns}
    for name in settings.covariates:
        if name_key(name) in outcome:
            role = "the label" if settings.label else "the outcome"
            raise InputError(f"{name!r} is {role}, so it cannot be among the `covariates`.")
        for part in cohort.each():
            origin = part.provenance.get("samples_from", where)
            if blank_cells(column(part.columns, name, origin)).all():
                raise InputError(f"The covariate {name!r} is blank for every sample in {origin}.")
        check_categories({own: part.columns for own, part in cohort.parts.items()}, name)
    if settings.positive:
        match_class(settings.positive, cohort.classes)


def not_kept(cells: pd.Series, values: list[str], where: str) -> pd.Series:
    for value in values:
        problem = f"`keep` asks for {value!r}, but no sample left has that in column "
        require_name(value, sorted(set(cells)), f"{problem}{cells.name!r} of {where}.")
    key = label_key(cells)
    unwanted = ~cells.map(key).isin([key(value) for value in values])
    return cells[unwanted].map(lambda cell: f"{cells.name} is {cell!r}, which is not kept")


def no_class(cell: str, label: str) -> str:
    if name_key(cell) in UNKNOWN:
        return f"no class: {label} is {repr(cell) if cell else 'blank'}"
    return f"{label} is {cell!r}, which is not among the chosen classes"


def small_classes(
    samples: pd.DataFrame, order: list[str], where: str, one_of_many: bool
) -> dict[str, str]:
    """The reason for each class with too few patients. Stops unless two classes remain."""
    if len(samples) > 1 and samples["patient"].nunique() == 1:
        raise InputError(
            f"Every sample comes from one patient ({samples['patient'].iloc[0]!r}), so the classes "
            f"in {where} cannot be tested on a new patient. Check the `patient` column."
        )
    independent = samples[samples["replicate"] == ""]
    sizes = independent.groupby("class")["patient"].nunique().reindex(order, fill_value=0)
    small = sizes[sizes < MIN_PATIENTS]
    if len(sizes) > MAX_CLASSES or len(small) > max(10, len(sizes) / 2):
        raise InputError(
            f"There are {len(sizes):,} different labels in {where} ({listed(order)}): too many "
            f"for classes (at most {MAX_CLASSES}, of {MIN_PATIENTS} patients or more). Choose "
            "another column, or pick and merge labels with `classes`."
        )
    if len(sizes) - len(small) < 2:
        found = ", ".join(f"{name!r} has {size}" for name, size in sizes.items())
        if one_of_many:
            raise InputError(f"In {where}, {found}. {ONE_CLASS}")
        raise InputError(
            f"A study needs two classes of at least {MIN_PATIENTS} patients each, so that every "
            f"training fold holds both. In {where}, {found}. Add samples, merge labels with "
            "`classes`, or check the `label` and `patient` columns."
        )
    return {
        str(name): f"class {name!r}, which has {size} of the {MIN_PATIENTS} patients needed"
        for name, size in small.items()
    }
