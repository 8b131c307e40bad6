"""Choose a study's samples, and say why each other sample was left out."""

import pandas as pd
from natsort import natsorted

from genequorum.cohort.cohort import Cohort
from genequorum.cohort.exclusions import failed_samples, normals_among_tumours
from genequorum.cohort.labels import assign_classes, match_class
from genequorum.cohort.patients import column, describe_samples
from genequorum.errors import InputError
from genequorum.names import UNKNOWN, label_key, listed, name_key, require_name
from genequorum.source.dataset import Dataset
from genequorum.study.data import CohortSettings

MIN_PATIENTS = 3
MAX_CLASSES = 50
MAX_SAMPLES = 50_000


def build_cohort(dataset: Dataset, settings: CohortSettings) -> Cohort:
    """Samples are sorted by id, so the order of the user's rows and columns changes nothing."""
    where = dataset.provenance.get("samples_from", "the sample table")
    notes, dropped = list(dataset.notes), dict(dataset.dropped)
    table = dataset.samples.loc[natsorted(sorted(dataset.values.columns))].rename_axis("sample")

    def without(reasons: pd.Series) -> pd.DataFrame:
        """The table less the samples that have a reason."""
        reasons = reasons[reasons != ""]
        dropped.update(reasons.to_dict())
        return table.drop(reasons.index)

    label = str(column(table, settings.label, where).name)
    for name, values in settings.keep.items():
        table = without(not_kept(column(table, name, where), values, where))
    classes, order, said = assign_classes(
        table[label], settings.classes, f"column {label!r} of {where}"
    )
    notes += said
    table = without(table.loc[classes == "", label].map(lambda cell: no_class(cell, label)))
    if len(table):
        table = without(failed_samples(dataset.values)[table.index])
    if len(table):
        table = without(normals_among_tumours(table, label))
    if len(table) > MAX_SAMPLES:
        raise InputError(
            f"{where} has {len(table):,} samples, past the limit of {MAX_SAMPLES:,}. "
            "Choose some with `keep`."
        )
    if table.empty:
        raise InputError(f"No sample in {where} has both values and a class in column {label!r}.")

    samples = describe_samples(table, settings, where, notes)
    samples.insert(0, "class", classes)
    small = small_classes(samples, order, f"column {label!r} of {where}")
    notes += [f"Left out {reason}." for reason in small.values()]
    table = without(samples["class"].map(lambda name: small.get(name, "")))
    positions = dataset.values.columns.get_indexer(table.index)
    return Cohort(
        values=dataset.values.to_numpy(float).take(positions, axis=1),
        genes=dataset.genes.rename_axis("gene"),
        samples=samples.loc[table.index],
        columns=table,
        dropped=pd.DataFrame(natsorted(dropped.items()), columns=["sample", "reason"], dtype=str),
        classes=[name for name in order if name not in small],
        notes=notes,
        provenance=dataset.provenance,
    )


def check_columns(cohort: Cohort, settings: CohortSettings) -> None:
    """Check the settings that shape the evaluation but not the cohort."""
    where = cohort.provenance.get("samples_from", "the sample table")
    for name in settings.confounders:
        column(cohort.columns, name, where)
    for name in settings.covariates:
        if name_key(str(column(cohort.columns, name, where).name)) == name_key(settings.label):
            raise InputError(f"{name!r} is the label, so it cannot be among the `covariates`.")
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


def small_classes(samples: pd.DataFrame, order: list[str], where: str) -> dict[str, str]:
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
        raise InputError(
            f"A study needs two classes of at least {MIN_PATIENTS} patients each, so that every "
            f"training fold holds both. In {where}, {found}. Add samples, merge labels with "
            "`classes`, or check the `label` and `patient` columns."
        )
    return {
        str(name): f"class {name!r}, which has {size} of the {MIN_PATIENTS} patients needed"
        for name, size in small.items()
    }
