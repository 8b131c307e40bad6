"""Support vector machine with an RBF kernel (gamma = 1 / genes), one class against one."""

import math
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
    largest,
    load,
    spread,
    store,
)

TOLERANCE = 1e-3  # as in LIBSVM
MOST_STEPS = 10_000_000
SLOPE = 2.0  # A sample on the margin gets a probability of 0.88.


class SupportVectors(DistanceBased):
    def __init__(
        self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, C: Any
    ) -> None:
        super().__init__(values, labels, folds)
        if not (isinstance(C, Real) and 0 < float(C) < math.inf):
            raise InputError(f"svm: C must be a number above 0, not {C!r}.")
        self._penalty = float(C)
        self._kernels = aligned_zeros(len(self._scratch), self.length, self.length)
        self._work = aligned_zeros(4, self.length)
        self._work[3] = np.arange(self.length)

    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None:
        kernels = self._kernels[: len(totals)]
        _scale_into_rows(totals, masks, kernels)
        np.exp(kernels, out=kernels)
        about = (self.labels, self.folds, self.class_sizes, self._penalty, self._work)
        _classify_each(kernels, about, decisions, probabilities)


@njit(cache=True)
def _scale_into_rows(totals: np.ndarray, masks: np.ndarray, kernels: np.ndarray) -> None:
    for subset, strips in enumerate(totals):
        rows, factor = kernels[subset], spread(-1 / np.count_nonzero(masks[subset]))
        for strip in range(len(strips)):
            for row in range(len(rows)):
                store(rows, (row, strip * WIDTH), factor * load(strips, (strip, row, 0)))


@njit(cache=True)
def _classify_each(
    kernels: np.ndarray, about: tuple, decisions: np.ndarray, probabilities: np.ndarray
) -> None:
    for row in range(len(kernels)):
        _one_against_one(kernels[row], *about, decisions[row], probabilities[row])  # type: ignore[call-arg]


@njit(error_model="numpy")
def _one_against_one(
    kernel: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    class_sizes: np.ndarray,
    penalty: float,
    work: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    samples, classes = probabilities.shape
    sides = np.zeros(len(kernel))
    wins = np.zeros((samples, classes))
    odds_against = np.zeros((samples, classes))
    for fold in range(len(class_sizes)):
        for first in range(classes):
            for second in range(first + 1, classes):
                if class_sizes[fold, first] == 0 or class_sizes[fold, second] == 0:
                    continue
                for s in range(samples):
                    sides[s] = (folds[s] != fold) * ((labels[s] == first) - (labels[s] == second))
                bias = _solve(kernel, sides, penalty, work)
                for s in range(samples):
                    if folds[s] == fold:
                        value = bias - work[0, s]
                        wins[s, first if value > 0 else second] += 1
                        odds = math.exp(SLOPE * min(max(value, -100.0), 100.0))
                        odds_against[s, first] += 1 / odds
                        odds_against[s, second] += odds

    # Pairwise odds are coupled as by Price, Knerr, Personnaz and Dreyfus (1994).
    for s in range(samples):
        if folds[s] < 0:
            continue
        total, most = 0.0, -1.0
        for label in range(classes):
            seen = class_sizes[folds[s], label] > 0
            probabilities[s, label] = seen / (1 + odds_against[s, label])
            total += probabilities[s, label]
            if seen and wins[s, label] > most:
                decisions[s], most = label, wins[s, label]
        for label in range(classes):
            probabilities[s, label] /= total


@njit(error_model="numpy")
def _solve(kernel: np.ndarray, sides: np.ndarray, penalty: float, work: np.ndarray) -> float:
    """Sequential minimal optimisation, choosing pairs as Fan, Chen and Lin (2005) do.

    `sides` is 1 or -1 for a training sample and 0 for any other. Returns the bias. The gradient
    in work[0] is kept for all samples, so another's decision value is the bias minus its gradient.
    """
    length = len(sides)
    # Added to the gradient, `rise` and `fall` hide the weights that cannot move that way.
    gradient, rise, fall, index = work[0], work[1], work[2], work[3]
    weights = np.zeros(length)  # signed: between 0 and side x penalty
    for s in range(length):
        gradient[s] = sides[s]
        rise[s] = 0 if sides[s] > 0 else -np.inf
        fall[s] = 0 if sides[s] < 0 else np.inf

    zero, two, flattest = spread(0), spread(2), spread(1e-12)
    i = j = 0
    step = top = bottom = 0.0
    for _ in range(MOST_STEPS):
        # Apply the last step, and find the steepest weight that can rise.
        best, best_at, low = spread(-np.inf), zero, spread(np.inf)
        for at in range(0, length, WIDTH):
            change = load(kernel, (j, at)) - load(kernel, (i, at))
            slope = load(gradient, (at,)) + spread(step) * change
            store(gradient, (at,), slope)
            rising, falling = slope + load(rise, (at,)), slope + load(fall, (at,))
            best_at = if_less(rising, best, best_at, load(index, (at,)))
            best = if_less(rising, best, best, rising)
            low = if_less(falling, low, falling, low)
        top, bottom = largest(best), -largest(zero - low)
        if not top - bottom >= TOLERANCE:
            break
        i = int(largest(if_less(best, spread(top), zero, best_at)))

        # Its partner is the weight whose fall gains most.
        best, best_at = zero, zero
        for at in range(0, length, WIDTH):
            gap = spread(top) - load(gradient, (at,)) - load(fall, (at,))
            bend = two - two * load(kernel, (i, at))
            gain = if_less(zero, gap, gap * gap, zero) / if_less(bend, flattest, flattest, bend)
            best_at = if_less(gain, best, best_at, load(index, (at,)))
            best = if_less(gain, best, best, gain)
        j = int(largest(if_less(best, spread(largest(best)), zero, best_at)))

        ceiling, floor = penalty * (sides[i] > 0), -penalty * (sides[j] < 0)
        step = (top - gradient[j]) / max(2.0 - 2.0 * kernel[i, j], 1e-12)
        step = min(step, min(ceiling - weights[i], weights[j] - floor))
        weights[i] += step
        weights[j] -= step
        rise[i] = 0 if weights[i] < ceiling - 1e-12 * penalty else -np.inf
        fall[j] = 0 if weights[j] > floor + 1e-12 * penalty else np.inf
        fall[i] = rise[j] = 0

    total, free = 0.0, 0
    for s in range(length):
        if rise[s] == 0 and fall[s] == 0:
            total += gradient[s]
            free += 1
    return total / free if free else (top + bottom) / 2
