"""Make a comparison from the cohort's tables."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.outcome import Outcome
from genequorum.splits.comparison import Comparison
from genequorum.splits.folds import (
    FEWEST_TO_LEAVE_OUT,
    MOST_LEFT_OUT,
    cells,
    class_counts,
    draw_folds,
    fold_masks,
)
from genequorum.splits.groups import groups_in_cohorts, merge_groups
from genequorum.splits.units import Units
from genequorum.study.recipe import Folds


def with_groups(
    samples: pd.DataFrame, matrix: np.ndarray, declared: bool | np.ndarray
) -> pd.DataFrame:
    """The cohort's table with the `group` that each sample shares folds with."""
    patients, classes, cohorts = (
        samples[own].to_numpy(str) for own in ("patient", "class", "cohort")
    )
    apart = (samples["patient"] != samples.index).groupby(cohorts).transform("mean") > 0.5
    named = apart.to_numpy() | declared
    return samples.assign(group=groups_in_cohorts(matrix, patients, classes, cohorts, named))


def outer_folds(outcome: Outcome, groups: np.ndarray, settings: Folds, seed: int) -> np.ndarray:
    cohorts = outcome.cohorts
    count = cohorts.max() + 1
    if count < FEWEST_TO_LEAVE_OUT and settings.by != "batch":
        return draw_folds(cells(outcome), groups, settings.count, settings.repeats, seed)
    varied = (class_counts(outcome.strata, cohorts)[1] > 0).sum(axis=1) > 1
    if count <= MOST_LEFT_OUT and (settings.by != "batch" or varied.all()):
        return cohorts[None]
    return draw_folds(outcome.strata, cohorts, settings.count, settings.repeats, seed)


def cohorts_of(samples: pd.DataFrame, by: str) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's number, and their names. Batches that share a patient count as one."""
    if by != "batch":
        numbers, names = pd.factorize(samples["cohort"])
        return numbers, names.to_numpy(str)
    if (samples["batch"] == "").all():
        raise InputError("folds.by is `batch`, but cohort.batch names no column. Name one.")
    batches = samples["batch"].where(samples["batch"] != "", samples["cohort"])
    numbers = merge_groups(samples["group"].to_numpy(), batches.to_numpy(str))
    return numbers, batches.groupby(numbers).agg(lambda own: " + ".join(own.unique())).to_numpy(str)


def units_of(
    samples: pd.DataFrame,
    comparison: Comparison,
    matrix: np.ndarray,
    record: Mapping[str, Any],
    wanted: bool | None,
) -> Units:
    """`record` is the normalisation's."""
    if "cohorts" not in record:
        return Units.of([matrix], [record], wanted)
    first = np.unique(comparison.outcome.cohorts, return_index=True)[1]
    names = samples["cohort"].iloc[comparison.columns[first]]
    blocks = [matrix[:, (samples["cohort"] == name).to_numpy()] for name in names]
    return Units.of(blocks, [record["cohorts"][name] for name in names], wanted)


def build_comparison(
    samples: pd.DataFrame,
    chosen: np.ndarray,
    outcome_of: Callable[[pd.DataFrame, np.ndarray], Outcome],
    candidates: tuple[np.ndarray, np.ndarray],
    settings: Folds,
    seed: int,
) -> Comparison:
    """`chosen` masks the cohort's table, and `outcome_of` takes its rows and their cohorts."""
    columns = np.flatnonzero(chosen)
    own = samples.iloc[columns]
    groups, batches = own["group"].to_numpy(), pd.factorize(own["batch"])[0]
    cohorts, names = cohorts_of(own, settings.by)
    outcome = outcome_of(own, cohorts)
    strata = outcome.strata
    if outcome.kind == "classes" and (class_counts(strata, cohorts)[1] > 0).sum(axis=1).max() < 2:
        raise InputError(
            f"No batch holds two of the classes {listed(outcome.names.tolist(), 6)}, so they "
            "cannot be told from the batches. Measure them together, or leave out `by: batch`."
        )
    folds = outer_folds(outcome, groups, settings, seed)
    for test in fold_masks(folds):
        left = np.bincount(strata[~test], minlength=len(outcome.names))
        # Survival can do without censored patients.
        left[0] += 2 * (outcome.kind == "survival")
        if left.min() < 2:
            unit = settings.by if len(names) == 1 or settings.by == "batch" else "cohort"
            raise InputError(too_few(own[strata == left.argmin()], unit))
    no_covariates = np.zeros((0, len(columns)))
    return Comparison(
        outcome, columns, *candidates, groups, batches, folds, Units(), no_covariates, names
    )


def too_few(scarce: pd.DataFrame, unit: str) -> str:
    largest = scarce[scarce["group"] == scarce["group"].mode()[0]]
    start = f"A training fold would hold fewer than 2 samples of class {scarce['class'].iloc[0]!r}"
    if unit == "patient" and largest["patient"].nunique() > 1:
        return (
            f"{start}, because {listed(largest.index)} are so alike that they seem to be one "
            "patient's. Name the column of patients (`patient`, or --patient); if each sample is "
            "another patient's, name the column of sample ids. Remove any exact copies."
        )
    return (
        f"{start}, because whole {unit} groups are held out. Add samples, merge the class with "
        "another, or leave it out."
    )
