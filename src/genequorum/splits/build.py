"""Make a comparison's design from the cohort's tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.design import Design, fold_masks
from genequorum.splits.folds import draw_folds, groups_per_class
from genequorum.splits.groups import find_groups, merge_groups
from genequorum.study.recipe import Folds, Genes


def cohort_groups(matrix: np.ndarray, samples: pd.DataFrame) -> np.ndarray:
    return find_groups(matrix, *(samples[name].to_numpy(str) for name in ("patient", "class")))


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


def build_design(
    samples: pd.DataFrame,
    groups: np.ndarray,
    classes: Sequence[str],
    candidates: tuple[np.ndarray, np.ndarray],
    aliquots: str,
    settings: Folds,
    seed: int,
) -> Design:
    used = samples["class"].isin(classes)
    if aliquots == "earliest":
        used &= samples["replicate"] == ""
    columns = np.flatnonzero(used)
    labels = pd.Index(classes).get_indexer(samples["class"].iloc[columns]).astype(np.int64)
    batches = pd.factorize(samples["batch"].iloc[columns])[0]
    groups = groups[columns]
    if settings.by == "batch" and (samples["batch"] == "").all():
        raise InputError("folds.by is `batch`, but cohort.batch names no column. Name one.")
    units = merge_groups(groups, batches) if settings.by == "batch" else groups
    folds = draw_folds(labels, units, settings.count, settings.repeats, seed)

    for test in fold_masks(folds):
        left = np.bincount(labels[~test], minlength=len(classes))
        if left.min() < 2:
            scarce = int(left.argmin())
            raise InputError(
                f"Class '{classes[scarce]}' has only {groups_per_class(labels, units)[scarce]} "
                f"independent {settings.by} group(s) once copies and look-alikes are kept "
                "together, so a training fold would hold fewer than 2 of its samples. "
                "Add samples, merge the class with another, or leave it out."
            )
    return Design(np.array(classes), columns, *candidates, labels, groups, batches, folds)
