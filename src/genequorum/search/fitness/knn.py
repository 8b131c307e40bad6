"""k nearest neighbours. Samples tied at the k-th distance share the remaining votes."""

from numbers import Real
from typing import Any

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.search.fitness.base import Prediction
from genequorum.search.fitness.distances import DistanceBased
from genequorum.search.fitness.lanes import WIDTH, aligned_zeros, if_less, load, spread, store


class NearestNeighbours(DistanceBased):
    def __init__(
        self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, neighbours: Any
    ) -> None:
        super().__init__(values, labels, folds)
        if not (isinstance(neighbours, Real) and 1 <= float(neighbours) == neighbours // 1):
            raise InputError(f"knn: neighbours must be a whole number from 1, not {neighbours!r}.")
        samples = len(self.labels)
        # Added to distances, this puts a sample's own fold out of reach. Row -1 bars nothing.
        self._barred = aligned_zeros(self.fold_count + 1, self.length)
        self._barred[:-1, :samples][~self.training] = np.inf
        self._nearest = aligned_zeros(int(min(float(neighbours), samples)), self.length)
        self._votes = aligned_zeros(2, self.classes, self.length)

    def _classify(self, total: np.ndarray, gene_count: int) -> Prediction:
        prediction = self._undecided()
        self._nearest.fill(3e38)  # far, yet nearer than a barred sample
        self._votes.fill(0)
        _vote(total, self.labels, self.folds, self._barred, self._nearest, self._votes, *prediction)
        return prediction


@njit(cache=True, error_model="numpy")
def _vote(
    distances: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    barred: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Each lane is a test sample, and every training sample is shown to all lanes at once."""
    k, length = nearest.shape
    for other in range(len(labels)):
        fold = folds[other] % len(barred)
        for at in range(0, length, WIDTH):
            new = load(distances, (other, at)) + load(barred, (fold, at))
            for place in range(k):
                held = load(nearest, (place, at))
                store(nearest, (place, at), if_less(new, held, new, held))
                new = if_less(held, new, new, held)

    inside, reached = votes[0], votes[1]  # nearer than the k-th distance; no further than it
    one, zero = spread(1), spread(0)
    for other in range(len(labels)):
        fold, label = folds[other] % len(barred), labels[other]
        for at in range(0, length, WIDTH):
            distance = load(distances, (other, at)) + load(barred, (fold, at))
            radius, cell = load(nearest, (k - 1, at)), (label, at)
            store(inside, cell, load(inside, cell) + if_less(distance, radius, one, zero))
            store(reached, cell, load(reached, cell) + if_less(radius, distance, zero, one))

    for sample in range(len(labels)):
        if folds[sample] < 0:
            continue
        sure = tied = most = 0.0
        for label in range(len(inside)):
            sure += inside[label, sample]
            tied += reached[label, sample] - inside[label, sample]
        share = (k - sure) / tied if tied else 0.0
        for label in range(len(inside)):
            vote = inside[label, sample] + share * (reached[label, sample] - inside[label, sample])
            probabilities[sample, label] = vote / (k if tied else sure)
            if vote > most:
                decisions[sample], most = label, vote
