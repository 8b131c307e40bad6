"""k nearest neighbours. Samples tied at the k-th distance share the remaining votes."""

from numbers import Real
from typing import Any

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.search.fitness.distances import DistanceBased
from genequorum.search.fitness.simd import (
    WIDTH,
    aligned_zeros,
    if_less,
    in_order,
    largest,
    load,
    spread,
    store,
)

FAR = 3e38  # yet nearer than a barred sample


class NearestNeighbours(DistanceBased):
    def __init__(
        self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, neighbours: Any
    ) -> None:
        super().__init__(values, labels, folds)
        if not (isinstance(neighbours, Real) and 1 <= float(neighbours) == neighbours // 1):
            raise InputError(f"knn: neighbours must be a whole number from 1, not {neighbours!r}.")
        # In order of folds, whole tiles hold no pair of a test and a training sample.
        origins = self.by_fold()[0]
        samples, folds, labels = len(origins), self.folds[origins], self.labels[origins]
        first, last = folds[::WIDTH], np.append(folds[WIDTH - 1 : -1 : WIDTH], folds[-1])
        needed = (first[:, None] != last) | (last[:, None] != first)
        self._arrange(origins, needed)
        # As a floor to distances, a row of `barred` puts one fold's test samples out of reach. The
        # next row bars nothing, and the last, for the padding, bars everything.
        barred = aligned_zeros(self.fold_count + 2, self.length)
        barred[:-2, :samples][~self.training[:, origins]] = barred[-1] = np.inf
        bars = np.full(self.length, self.fold_count + 1, np.uint32)
        bars[:samples] = np.where(folds < 0, self.fold_count, folds)
        # Each class is filled up to a multiple of four with a sample that is out of all reach.
        runs = [np.flatnonzero(labels == label) for label in range(self.classes)]
        runs = [np.r_[run, [self.length] * (-len(run) % 4)] for run in runs]
        members = np.concatenate(runs).astype(np.uint32), np.cumsum([0, *map(len, runs)])
        usable, votes = (
            aligned_zeros(self.length + 1, WIDTH),
            aligned_zeros(2, self.classes, self.length),
        )
        usable[-1] = np.inf
        nearest = aligned_zeros(int(min(float(neighbours), samples)), WIDTH)
        self._parts = (
            np.flatnonzero(last >= 0),
            needed,
            barred,
            bars,
            *members,
            usable,
            nearest,
            votes,
        )
        self._order = folds, origins

    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None:
        _classify_each(totals, self._parts, *self._order, decisions, probabilities)


@njit(cache=True)
def _classify_each(
    totals: np.ndarray,
    parts: tuple,
    folds: np.ndarray,
    origins: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    for row in range(len(totals)):
        _count(totals[row], *parts)
        _decide(parts[-1], len(parts[-2]), folds, origins, decisions[row], probabilities[row])


@njit
def _count(
    distances: np.ndarray,
    strips: np.ndarray,
    needed: np.ndarray,
    barred: np.ndarray,
    bars: np.ndarray,
    by_class: np.ndarray,
    class_ends: np.ndarray,
    usable: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> None:
    """By class, count those nearer than each sample's k-th distance, and those no further.

    Each lane is a test sample, and every training sample is shown to all lanes at once.
    """
    k, zero, one = len(nearest), spread(0), spread(1)

    def distance(strip: int, other: int) -> Any:
        floor = load(barred, (bars[np.uint64(other)], strip * WIDTH))
        found = in_order(load(distances, (strip, other, 0)), floor)[1]
        store(usable, (other, 0), found)
        return found

    def count(strip: int, radius: Any, or_equal: bool, into: int) -> Any:
        def within(at: int) -> Any:
            found = load(usable, (by_class[np.uint64(at)], 0))
            return (
                if_less(radius, found, zero, one) if or_equal else if_less(found, radius, one, zero)
            )

        total = zero
        for label in range(len(class_ends) - 1):
            own = zero
            for at in range(class_ends[label], class_ends[label + 1], 4):
                own = own + ((within(at) + within(at + 1)) + (within(at + 2) + within(at + 3)))
            store(votes, (into, label, strip * WIDTH), own)
            total = total + own
        return total

    for strip in strips:
        for place in range(k):
            store(nearest, (place, 0), spread(FAR))
        # An insertion sort, of eight samples at a time so that none waits for the last.
        for other in range(0, len(bars), 8):
            if not needed[strip, other // WIDTH]:
                for offset in range(8):
                    store(usable, (other + offset, 0), spread(np.inf))
                continue
            a, b = distance(strip, other), distance(strip, other + 1)
            c, d = distance(strip, other + 2), distance(strip, other + 3)
            e, f = distance(strip, other + 4), distance(strip, other + 5)
            g, h = distance(strip, other + 6), distance(strip, other + 7)
            for place in range(k):
                # A knockout leaves the least in its place, and the others for the next place.
                (a, b), (c, d), (e, f), (g, h) = (
                    in_order(a, b),
                    in_order(c, d),
                    in_order(e, f),
                    in_order(g, h),
                )
                (a, c), (e, g) = in_order(a, c), in_order(e, g)
                a, e = in_order(a, e)
                held, a = in_order(load(nearest, (place, 0)), a)
                store(nearest, (place, 0), held)
        radius = load(nearest, (k - 1, 0))
        # Where no distance ties with the k-th, those that reach it are all the votes.
        if largest(count(strip, radius, True, 1)) > k:
            count(strip, radius, False, 0)
        else:
            for label in range(len(class_ends) - 1):
                store(votes, (0, label, strip * WIDTH), load(votes, (1, label, strip * WIDTH)))


@njit(error_model="numpy")
def _decide(
    votes: np.ndarray,
    k: int,
    folds: np.ndarray,
    origins: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    inside, reached = votes[0], votes[1]
    for at, sample in enumerate(origins):
        if folds[at] < 0:
            continue
        sure = tied = most = 0.0
        for label in range(len(inside)):
            sure += inside[label, at]
            tied += reached[label, at] - inside[label, at]
        share, winner = (k - sure) / tied if tied else 0.0, 0
        for label in range(len(inside)):
            vote = inside[label, at] + share * (reached[label, at] - inside[label, at])
            probabilities[sample, label] = vote / (k if tied else sure)
            winner, most = (label, vote) if vote > most else (winner, most)
        decisions[sample] = winner
