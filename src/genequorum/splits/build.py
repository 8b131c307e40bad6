"""Make a comparison from the cohort's tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.outcome import Outcome
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.comparison import Comparison
from genequorum.splits.folds import draw_folds, fold_masks
from genequorum.splits.groups import find_groups, merge_groups
from genequorum.splits.units import Units
from genequorum.study.recipe import Folds, Genes

TRAINING = "training"  # the name of the study's own cohort


def with_groups(samples: pd.DataFrame, matrix: np.ndarray, declared: bool) -> pd.DataFrame:
    """The cohort's table with each sample's `cohort`, and the `group` that it shares folds with."""
    patients, classes = (samples[name].to_numpy(str) for name in ("patient", "class"))
    declared = declared or bool((patients != samples.index).mean() > 0.5)
    return samples.assign(cohort=TRAINING, group=find_groups(matrix, patients, classes, declared))


def named_genes(names: Sequence[str], genes: pd.DataFrame, setting: str) -> np.ndarray:
    rows = locate_genes(names, names, genes["gene"], genes["symbol"])
    if unknown := [name for name, row in zip(names, rows, strict=True) if row < 0]:
        raise InputError(
            f"genes.{setting} names {', '.join(unknown)}, which the cohort lacks or the expression "
            "filter removed. Check the spelling, or take it off the list."
        )
    return np.unique(rows)


def candidate_genes(
    genes: pd.DataFrame, settings: Genes, outside: Sequence[pd.DataFrame]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a panel may use, and the places among those that it must use."""
    allowed = np.ones(len(genes), dtype=bool)
    for measured in outside:
        found = locate_genes(genes["gene"], genes["symbol"], measured.index, measured["symbol"])
        allowed &= found >= 0
    if settings.exclude:
        # From the cohort's side, so that every probe of a symbol goes.
        allowed &= locate_genes(genes["gene"], genes["symbol"], *[settings.exclude] * 2) < 0
        allowed[named_genes(settings.exclude, genes, "exclude")] = False
    forced = named_genes(settings.include, genes, "include")
    allowed[forced] = True
    if not allowed.any():
        raise InputError("genes.exclude and genes.measured_in leave no gene. Loosen them.")
    rows = np.flatnonzero(allowed)
    return rows, np.searchsorted(rows, forced)


def outer_folds(
    outcome: Outcome, groups: np.ndarray, batches: np.ndarray, settings: Folds, seed: int
) -> np.ndarray:
    units = merge_groups(groups, batches) if settings.by == "batch" else groups
    return draw_folds(outcome.strata, units, settings.count, settings.repeats, seed)


def build_comparison(
    samples: pd.DataFrame,
    columns: np.ndarray,
    outcome: Outcome,
    candidates: tuple[np.ndarray, np.ndarray],
    settings: Folds,
    seed: int,
) -> Comparison:
    """`samples` is the whole cohort's table, and `outcome` belongs to its rows `columns`."""
    if settings.by == "batch" and (samples["batch"] == "").all():
        raise InputError("folds.by is `batch`, but cohort.batch names no column. Name one.")
    own, strata = samples.iloc[columns], outcome.strata
    groups = own["group"].to_numpy()
    cohorts, batches = (pd.factorize(own[name])[0] for name in ("cohort", "batch"))
    folds = outer_folds(outcome, groups, batches, settings, seed)
    for test in fold_masks(folds):
        left = np.bincount(strata[~test], minlength=strata.max() + 1)
        if left.min() < 2:
            scarce = own[strata == left.argmin()]
            raise InputError(too_few(scarce, settings.by))
    return Comparison(outcome, columns, *candidates, groups, cohorts, batches, folds, Units())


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
