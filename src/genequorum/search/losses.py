"""How wrong a set of out-of-fold predictions is, from 0 to 1."""

from collections.abc import Callable

import numpy as np
from numba import njit

Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]


def make_loss(name: str, labels: np.ndarray, folds: np.ndarray) -> Loss:
    """A function of (decisions, probabilities) with a row for each subset.

    Samples in fold -1 do not count.
    """
    labels = np.array(labels, np.int64)
    weights = (np.asarray(folds) >= 0).astype(float)
    if name != "error":
        weights /= np.maximum(np.bincount(labels, weights), 1)[labels]
    weights /= weights.sum()
    if name == "brier":
        rarity = 1 / np.maximum(np.bincount(labels), 1)
        return lambda _, probabilities: _brier(probabilities, labels, weights, rarity)
    return lambda decisions, _: _error(decisions, labels, weights)


@njit(cache=True)
def _error(decisions: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(decisions))
    for row, sample in np.ndindex(decisions.shape):
        totals[row] += weights[sample] * (decisions[row, sample] != labels[sample])
    # Equal errors must tie, whichever samples they fall on.
    return np.rint(totals * 1e12) / 1e12


@njit(cache=True, error_model="numpy")
def _brier(
    probabilities: np.ndarray, labels: np.ndarray, weights: np.ndarray, rarity: np.ndarray
) -> np.ndarray:
    """Half the squared error, after correcting the probabilities to equally common classes."""
    losses = np.empty(len(probabilities))
    for row, own in enumerate(probabilities):
        total = 0.0
        for sample in range(len(labels)):
            mass = squares = 0.0
            for label in range(len(rarity)):
                corrected = own[sample, label] * rarity[label]
                mass += corrected
                squares += corrected * corrected
            right = own[sample, labels[sample]] * rarity[labels[sample]]
            total += weights[sample] * (1 + (squares - 2 * right * mass) / (mass * mass))
        losses[row] = max(total / 2, 0.0)
    return losses
