"""k nearest neighbours. Samples tied at the k-th distance share the remaining votes."""

from numbers import Real
from typing import Any

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.search.fitness.distances import DistanceBased
from genequorum.search.fitness.simd import WIDTH, aligned_zeros, if_less, load, spread, store


class NearestNeighbours(DistanceBased):
    def __init__(
        self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, neighbours: Any
    ) -> None:
        super().__init__(values, labels, folds)
        if not (isinstance(neighbours, Real) and 1 <= float(neighbours) == neighbours // 1):
            raise InputError(f"knn: neighbours must be a whole number from 1, not {neighbours!r}.")
        samples = len(self.labels)
        # Added to distances, a row of `barred` puts one fold's test samples out of reach. The
        # next row bars nothing, and the last, for the padding, bars everything.
        barred = aligned_zeros(self.fold_count + 2, self.length)
        barred[:-2, :samples][~self.training] = barred[-1] = np.inf
        bars = np.full(self.length, self.fold_count + 1, np.uint32)
        bars[:samples] = np.where(self.folds < 0, self.fold_count, self.folds)
        by_class = self.labels.argsort().astype(np.uint32)
        self._others = barred, bars, by_class, np.r_[0, np.bincount(self.labels).cumsum()]
        self._nearest = aligned_zeros(int(min(float(neighbours), samples)), WIDTH)
        self._votes = aligned_zeros(2, self.classes, self.length)

    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None:
        scratch = (*self._others, self._nearest, self._votes)
        _classify_each(totals, scratch, self.folds, decisions, probabilities)


@njit(cache=True)
def _classify_each(
    totals: np.ndarray,
    scratch: tuple,
    folds: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    for row in range(len(totals)):
        _count(totals[row], *scratch)
        _decide(scratch[-1], len(scratch[-2]), folds, decisions[row], probabilities[row])


@njit
def _count(
    distances: np.ndarray,
    barred: np.ndarray,
    bars: np.ndarray,
    by_class: np.ndarray,
    class_starts: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> None:
    """By class, count those nearer than each sample's k-th distance, and those no further.

    Each lane is a test sample, and every training sample is shown to all lanes at once.
    """
    k, zero, one = len(nearest), spread(0), spread(1)

    def distance(strip: int, other: int) -> Any:
        return load(distances, (strip, other, 0)) + load(barred, (bars[other], strip * WIDTH))

    for strip in range(len(distances)):
        for place in range(k):
            store(nearest, (place, 0), spread(3e38))  # far, yet nearer than a barred sample
        # An insertion sort, of four samples at a time so that none waits for the last.
        for other in range(0, len(by_class), 4):
            a, b = distance(strip, other), distance(strip, other + 1)
            c, d = distance(strip, other + 2), distance(strip, other + 3)
            for place in range(k):
                held = load(nearest, (place, 0))
                held, a = if_less(held, a, held, a), if_less(a, held, held, a)
                held, b = if_less(held, b, held, b), if_less(b, held, held, b)
                held, c = if_less(held, c, held, c), if_less(c, held, held, c)
                held, d = if_less(held, d, held, d), if_less(d, held, held, d)
                store(nearest, (place, 0), held)
        radius = load(nearest, (k - 1, 0))
        for label in range(len(class_starts) - 1):
            inside = reached = zero
            for member in by_class[class_starts[label] : class_starts[label + 1]]:
                inside = inside + if_less(distance(strip, member), radius, one, zero)
                reached = reached + if_less(radius, distance(strip, member), zero, one)
            store(votes, (0, label, strip * WIDTH), inside)
            store(votes, (1, label, strip * WIDTH), reached)


@njit(error_model="numpy")
def _decide(
    votes: np.ndarray, k: int, folds: np.ndarray, decisions: np.ndarray, probabilities: np.ndarray
) -> None:
    inside, reached = votes[0], votes[1]
    for sample in range(len(folds)):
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
