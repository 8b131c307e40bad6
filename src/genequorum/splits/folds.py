"""Stratified folds and subsamples that keep groups whole."""

import numpy as np

from genequorum.outcome import Outcome
from genequorum.seeds import stream

FEWEST_DRAWN = 5  # a subsample leaves smaller classes whole
FEWEST_TO_LEAVE_OUT = 3  # cohorts. Of two, one alone would be left to train on.
MOST_LEFT_OUT = 12  # beyond this, several cohorts share a fold


def class_counts(labels: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's row in a groups x classes table of counts, and that table."""
    _, member = np.unique(groups, return_inverse=True)
    counts = np.zeros((member.max() + 1, labels.max() + 1))
    np.add.at(counts, (member, labels), 1)
    return member, counts


def groups_per_class(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return (class_counts(labels, groups)[1] > 0).sum(axis=0)


def assign_folds(
    labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Each sample's fold. With fewer groups than `count`, there is one fold a group.

    scikit-learn's StratifiedGroupKFold costs more than many searches, and each search needs folds.
    """
    member, counts = class_counts(labels, groups)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    # Sample counts get a tiny weight, so that ties go to the smallest fold.
    weights = np.column_stack([shares, 1e-3 * counts.sum(axis=1) / len(labels)])
    shuffled = rng.permutation(len(counts))
    heaviest_first = shuffled[np.argsort(-shares.sum(axis=1)[shuffled], kind="stable")]
    load = np.zeros((min(count, len(counts)), weights.shape[1]))
    folds = np.empty(len(counts), dtype=np.int64)
    for group in heaviest_first:
        folds[group] = (load * weights[group]).sum(axis=1).argmin()
        load[folds[group]] += weights[group]
    return folds[member]


def draw_folds(
    labels: np.ndarray, groups: np.ndarray, count: int, repeats: int, seed: int
) -> np.ndarray:
    """Repeats x samples. There are no more folds than the smallest stratum has groups.

    A fold without one stratum would be scored by a model that saw more of it than the others did.
    """
    count = min(count, max(2, groups_per_class(labels, groups).min()))
    draws = (stream(seed, "folds", repeat) for repeat in range(repeats))
    return np.array([assign_folds(labels, groups, count, rng) for rng in draws])


def cells(outcome: Outcome) -> np.ndarray:
    """Strata within cohorts. A few censored patients need not be in every fold."""
    if outcome.kind == "survival" and (outcome.strata == 0).sum() < FEWEST_DRAWN * len(
        set(outcome.cohorts)
    ):
        return np.unique(outcome.cohorts, return_inverse=True)[1]
    return np.unique(outcome.cohorts * len(outcome.names) + outcome.strata, return_inverse=True)[1]


def inner_folds_of(
    outcome: Outcome, groups: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Whole cohorts if there are enough of them, and else patients within each."""
    if len(np.unique(outcome.cohorts)) >= FEWEST_TO_LEAVE_OUT:
        return assign_folds(outcome.strata, outcome.cohorts, count, rng)
    return assign_folds(cells(outcome), groups, count, rng)


def fold_masks(folds: np.ndarray) -> np.ndarray:
    """One mask of test samples for each fold of each repeat (the rows of `folds`)."""
    return np.array([repeat == fold for repeat in folds for fold in range(repeat.max() + 1)])


def draw_subsample(
    labels: np.ndarray,
    rng: np.random.Generator,
    *,
    share: float = 1.0,
    limit: int | None = None,
    balanced: bool = False,
) -> np.ndarray:
    """Sorted indices of a stratified draw. To meet `limit`, the largest classes give way."""
    sizes = np.bincount(labels)
    quota = np.minimum(sizes, np.maximum(np.round(share * sizes), FEWEST_DRAWN)).astype(int)
    if balanced:
        quota = np.minimum(quota, quota[quota > 0].min())
    if limit is not None:
        caps = np.arange(1, quota.max() + 1)
        fitting = (np.minimum(quota, caps[:, None]).sum(axis=1) <= limit).sum()
        quota = np.minimum(quota, max(fitting, 2))
    drawn = [rng.permutation(np.flatnonzero(labels == c))[:n] for c, n in enumerate(quota)]
    return np.sort(np.concatenate(drawn))
