"""Support vector machine with an RBF kernel (gamma = 1 / genes), one class against one.

It is solved by sequential minimal optimisation on the most violating pair (Keerthi et al. 2001),
which takes one pass over the two classes for a step.
"""

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.search.fitness.distances import DistanceBased
from genequorum.search.fitness.simd import (
    HIDDEN,
    WIDTH,
    added_up,
    aligned_zeros,
    exp,
    greater,
    if_less,
    kernel,
    largest,
    lesser,
    load,
    spread,
    store,
    tagged,
)

TOLERANCE = 1e-3  # as in LIBSVM
MOST_STEPS = 10_000_000
OVERSHOOT = 1.3  # Over-relaxation, as in Gauss-Seidel solvers. Any factor below 2 converges.
SLOPE = 2.0  # A sample on the margin gets a probability of 0.88.


class Machines(NamedTuple):
    """One for each fold. Samples are numbered class by class."""

    origins: np.ndarray
    spans: np.ndarray  # [class]: where its samples start and stop
    folds: np.ndarray
    tests: np.ndarray  # fold by fold
    test_ends: np.ndarray
    class_sizes: np.ndarray
    tag_bits: int
    penalty: float
    rows: np.ndarray  # of the kernel
    strips: np.ndarray  # [fold]: where the registers with training samples start, then how many
    extremes: np.ndarray  # [fold, rise or fall, lane]
    weights: np.ndarray  # [fold, sample], signed: between 0 and side x penalty
    gradient: np.ndarray  # [fold, sample], less any constant
    tags: np.ndarray  # [fold, rise or fall, sample]: its number, if its weight can move that way
    pairs: np.ndarray  # [fold]: the weights that rise and fall next
    steps: np.ndarray  # [fold]: by how much, and the middle of their gradients
    margins: np.ndarray  # [decision value or whether there is one, sample]
    tallies: np.ndarray  # [wins or odds against, class, sample]


class SupportVectors(DistanceBased):
    def __init__(
        self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, C: Any
    ) -> None:
        super().__init__(values, labels, folds)
        if not (isinstance(C, Real) and 0 < float(C) < math.inf):
            raise InputError(f"svm: C must be a number above 0, not {C!r}.")
        origins, labels, ends = self.by_class()
        self._arrange(origins)
        shape = (self.fold_count, self.length)
        machines = Machines(
            origins=origins,
            spans=np.column_stack([ends[:-1], ends[1:]])[labels.argsort()],
            folds=self.folds[origins],
            tests=self.folds[origins].argsort().astype(np.uint32),
            test_ends=self.by_fold()[1],
            tag_bits=2 ** self.length.bit_length() - 1,
            class_sizes=self.class_sizes,
            penalty=float(C),
            rows=aligned_zeros(self.length, self.length),
            strips=np.zeros((self.fold_count, self.length // WIDTH + 1), np.uint32),
            extremes=aligned_zeros(self.fold_count, 2, WIDTH),
            weights=np.zeros(shape),
            gradient=aligned_zeros(*shape),
            tags=aligned_zeros(self.fold_count, 2, self.length),
            pairs=np.zeros((self.fold_count, 2), np.uint32),
            steps=np.zeros((self.fold_count, 2), np.float32),
            margins=aligned_zeros(2, self.length),
            tallies=aligned_zeros(2, self.classes, self.length),
        )
        self._parts = tuple(machines)  # Numba takes a plain tuple from Python much faster.

    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None:
        _classify_each(self._parts, totals, masks, decisions, probabilities)


@njit(cache=True, error_model="numpy")
def _classify_each(
    parts: tuple,
    totals: np.ndarray,
    masks: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    machines = Machines(*parts)
    for row, distances in enumerate(totals):
        machines.tallies[:], minus_gamma = 0, spread(-1 / np.count_nonzero(masks[row]))
        for sample in range(len(machines.origins)):
            for strip in range(len(distances)):
                similar = exp(minus_gamma * load(distances, (strip, sample, 0)))
                store(machines.rows, (sample, strip * WIDTH), similar)
        for first in range(len(machines.spans)):
            for second in range(first + 1, len(machines.spans)):
                _start(machines, first, second)
                for _ in range(MOST_STEPS):
                    _find_extremes(machines)
                    if not _step(machines, first, second):
                        break
                _vote(machines, first, second)
        _couple(machines, decisions[row], probabilities[row])


@kernel
def _start(machines: Machines, first: int, second: int) -> None:
    weights, gradient, tags, folds = (
        machines.weights,
        machines.gradient,
        machines.tags,
        machines.folds,
    )
    for fold in range(len(weights)):
        for s in range(weights.shape[1]):
            weights[fold, s] = gradient[fold, s] = 0
            tags[fold, 0, s] = tags[fold, 1, s] = HIDDEN
        for way, label in enumerate((first, second)):
            for s in range(
                np.uint64(machines.spans[label, 0]), np.uint64(machines.spans[label, 1])
            ):
                gradient[fold, s] = 1 - 2 * way
                tags[fold, way, s] = _tag(s, folds[s] != fold)
        count = 0
        for at in range(0, weights.shape[1], WIDTH):
            machines.strips[fold, count] = at
            movable = greater(
                load(tags, (fold, 0, at)), greater(load(tags, (fold, 1, at)), spread(-1))
            )
            count += largest(movable) >= 0
        machines.strips[fold, -1] = count
        machines.steps[fold, 0] = machines.steps[fold, 1] = 0
        machines.pairs[fold, 0] = machines.pairs[fold, 1] = 0


@njit(inline="always")
def _tag(sample: Any, movable: bool) -> np.float32:
    return np.int32(np.int64(sample) | (np.int64(movable) - 1)).view(np.float32)


@kernel
def _find_extremes(machines: Machines) -> None:
    """Apply each fold's last step, and find the steepest weights that can rise and fall."""
    rows, gradient, tags, steps = machines.rows, machines.gradient, machines.tags, machines.steps
    kept = spread(np.int32(~machines.tag_bits).view(np.float32))
    for fold in range(len(steps)):
        if steps[fold, 0] < 0:
            continue
        i, j = machines.pairs[fold, 0], machines.pairs[fold, 1]
        by, middle = spread(steps[fold, 0]), spread(steps[fold, 1])
        top, bottom = spread(-np.inf), spread(np.inf)
        for at in machines.strips[fold, : machines.strips[fold, -1]]:
            change = by * (load(rows, (j, at)) - load(rows, (i, at))) - middle
            slope = load(gradient, (fold, at)) + change
            store(gradient, (fold, at), slope)
            top = greater(tagged(slope, kept, load(tags, (fold, 0, at))), top)
            bottom = lesser(tagged(slope, kept, load(tags, (fold, 1, at))), bottom)
        store(machines.extremes, (fold, 0, 0), top)
        store(machines.extremes, (fold, 1, 0), spread(-0.0) - bottom)


@kernel
def _step(machines: Machines, first: int, second: int) -> bool:
    """Whether any fold moved. Side by side, the folds' waits for their results overlap."""
    weights, gradient, tags, steps = (
        machines.weights,
        machines.gradient,
        machines.tags,
        machines.steps,
    )
    penalty, spans, moved = machines.penalty, machines.spans, False
    for fold in range(len(steps)):
        if steps[fold, 0] < 0:
            continue
        high = largest(load(machines.extremes, (fold, 0, 0)))
        low = largest(load(machines.extremes, (fold, 1, 0)))
        i = np.uint32(np.float32(high).view(np.int32) & machines.tag_bits)
        j = np.uint32(np.float32(low).view(np.int32) & machines.tag_bits)
        machines.pairs[fold, 0], machines.pairs[fold, 1] = i, j
        if not high + low >= TOLERANCE:
            steps[fold, 0] = -1
            continue
        ceiling = penalty * ((spans[first, 0] <= i) & (i < spans[first, 1]))
        floor = -penalty * ((spans[second, 0] <= j) & (j < spans[second, 1]))
        step = (
            OVERSHOOT
            * (gradient[fold, i] - gradient[fold, j])
            / max(2.0 - 2.0 * machines.rows[i, j], 1e-12)
        )
        rise, fall = ceiling - weights[fold, i], weights[fold, j] - floor
        step = min(step, min(rise, fall))
        weights[fold, i] += step
        weights[fold, j] -= step
        tags[fold, 0, i], tags[fold, 1, j] = (
            _tag(i, rise - step > 1e-12 * penalty),
            _tag(j, fall - step > 1e-12 * penalty),
        )
        tags[fold, 1, i], tags[fold, 0, j] = _tag(i, True), _tag(j, True)
        # Kept near zero, gradients lose nothing that matters to their tags.
        steps[fold, 0], steps[fold, 1], moved = step, (high - low) / 2, True
    return moved


@kernel
def _vote(machines: Machines, first: int, second: int) -> None:
    """Each test sample's decision value, as a win and as odds."""
    rows, weights, spans = machines.rows, machines.gradient, machines.spans
    wins, against, margins = machines.tallies[0], machines.tallies[1], machines.margins

    def pull(fold: int, sample: int) -> float:
        total = spread(0)
        for at in machines.strips[fold, : machines.strips[fold, -1]]:
            total = total + load(weights, (fold, at)) * load(rows, (sample, at))
        return added_up(total)

    for fold in range(len(weights)):
        if machines.class_sizes[fold, first] == 0 or machines.class_sizes[fold, second] == 0:
            continue
        for s in range(weights.shape[1]):
            weights[fold, s] = machines.weights[fold, s]
        bias = 0.0
        for s in machines.pairs[fold]:  # The last pair brackets the margin.
            bias += ((1 if spans[first, 0] <= s < spans[first, 1] else -1) - pull(fold, s)) / 2
        for s in machines.tests[machines.test_ends[fold] : machines.test_ends[fold + 1]]:
            margins[0, s], margins[1, s] = pull(fold, s) + bias, 1
    for at in range(0, weights.shape[1], WIDTH):
        value, zero, counted = load(margins, (0, at)), spread(0), load(margins, (1, at))
        odds = exp(lesser(spread(SLOPE) * value, spread(80)))
        won = if_less(zero, value, counted, zero)
        for label, win, loss in (
            (first, won, counted / odds),
            (second, counted - won, counted * odds),
        ):
            store(wins, (label, at), load(wins, (label, at)) + win)
            store(against, (label, at), load(against, (label, at)) + loss)
        store(margins, (1, at), zero)


@kernel
def _couple(machines: Machines, decisions: np.ndarray, probabilities: np.ndarray) -> None:
    """Pairwise odds are coupled as by Price, Knerr, Personnaz and Dreyfus (1994)."""
    wins, against = machines.tallies[0], machines.tallies[1]
    for s, fold in enumerate(machines.folds):
        if fold < 0:
            continue
        total, most, sample = 0.0, -1.0, machines.origins[s]
        for label in range(len(machines.spans)):
            seen = machines.class_sizes[fold, label] > 0
            probabilities[sample, label] = seen / (1 + against[label, s])
            total += probabilities[sample, label]
            if seen and wins[label, s] > most:
                decisions[sample], most = label, wins[label, s]
        for label in range(len(machines.spans)):
            probabilities[sample, label] /= total
