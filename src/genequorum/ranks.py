"""Ranks, and the pairs of samples that a score puts in the right order."""

import numpy as np


def midranks(values: np.ndarray, axis: int) -> np.ndarray:
    """From 0, with ties sharing their mean. Importing SciPy's would double a short job's time."""
    values = np.moveaxis(values, axis, -1)
    order = values.argsort(axis=-1)
    ordered, places = np.take_along_axis(values, order, axis=-1), np.arange(values.shape[-1])
    starts = np.ones(values.shape, dtype=bool)
    starts[..., 1:] = ordered[..., 1:] != ordered[..., :-1]
    first = np.maximum.accumulate(starts * places, axis=-1)
    ends = np.where(np.roll(starts, -1, axis=-1), places, len(places))
    last = np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (first + last) / 2, axis=-1)
    return np.moveaxis(ranks, -1, axis)


def rank_pairs(scores: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column: how often a member outscores another sample, and out of how many pairs.

    Both are (..., samples, columns). The ratio of the two results is the AUC.
    """
    inside = members.sum(axis=-2, dtype=np.float64)
    wins = (midranks(scores, -2) * members).sum(axis=-2) - inside * (inside - 1) / 2
    return wins, inside * (members.shape[-2] - inside)


def quantiles(values: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """As np.quantile, without any NaN. NumPy sorts faster than it selects several places."""
    ordered = np.sort(values)[: len(values) - np.count_nonzero(np.isnan(values))]
    if not len(ordered):
        return np.full(np.shape(shares), np.nan)
    part, below = np.modf(np.multiply(shares, len(ordered) - 1))
    low, high = (ordered.take(below.astype(int) + step, mode="clip") for step in (0, 1))
    return (1 - part) * low + part * high


def thirds(values: np.ndarray) -> np.ndarray:
    """0, 1 or 2 for each value. Ties may be parted, so that no third is empty."""
    return 3 * values.argsort(kind="stable").argsort() // max(len(values), 1)
