"""How far apart a subset's genes set the classes, one gene at a time. No classifier is fitted.

Unlike an error rate, this still tells subsets apart where nearly all of them classify perfectly.
"""

from itertools import combinations

import numpy as np
from numba import njit

from genequorum.outcome import SubsetLosses

LARGEST_RATIO = 1e6  # stands in for a gene without any variance within the classes


def fisher_ratios(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The squared gap between two class means over their summed variances; a mean over pairs."""
    blocks = (values.compress(labels == label, axis=1) for label in np.unique(labels))
    moments = [(own.mean(axis=1, dtype=float), own.var(axis=1, dtype=float)) for own in blocks]
    ratios = [
        (gaps := (first - second) ** 2) / np.maximum(one + other, gaps / LARGEST_RATIO + 1e-20)
        for (first, one), (second, other) in combinations(moments, 2)
    ]
    return np.mean(ratios or np.zeros((1, len(values))), axis=0)


def separability(values: np.ndarray, labels: np.ndarray) -> SubsetLosses:
    """1 / (1 + the subset's mean Fisher ratio)."""
    ratios = fisher_ratios(values, labels)
    return lambda masks, _: (1 / (1 + _means(masks.view(np.uint8), ratios))).tolist()


@njit(cache=True, fastmath=True)
def _means(masks: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    means = np.empty(len(masks))
    for row in range(len(masks)):
        total, count = 0.0, 0
        for gene in range(len(ratios)):
            total += masks[row, gene] * ratios[gene]
            count += masks[row, gene]
        means[row] = total / count
    return means
