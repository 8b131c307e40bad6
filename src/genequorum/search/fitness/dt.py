"""A fully grown Gini tree (CART). Equal splits go to the first gene and the lowest threshold.

Each lane of a register is a gene, and nothing is sorted at a node. The best cut lies where the
class changes (Breiman 1996), so it is next to a *pivot*: a sample outside the commonest class.
Each pivot keeps a tally of its node's samples below it. After a split, the smaller side is tallied
afresh and subtracted from the larger. Only branches that a test sample reaches are grown.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.search.fitness.base import Fitness, Parents
from genequorum.search.fitness.simd import (
    WIDTH,
    aligned_zeros,
    as_floats,
    greater,
    if_less,
    kernel,
    largest,
    load,
    spread,
    store,
)

LANES = 2 * WIDTH
MOST_SAMPLES = 2**16 - 1


class Grower(NamedTuple):
    """Samples are numbered class by class, with the commonest last, and lists keep that order."""

    values: np.ndarray  # [gene, sample]
    ranks: np.ndarray  # [gene, sample]; equal values have one rank
    origins: np.ndarray  # each sample's own number
    labels: np.ndarray  # of each run of samples
    runs: np.ndarray  # each sample's
    folds: np.ndarray
    lanes: np.ndarray  # [block of genes, sample, lane]: the subset's ranks
    tallies: (
        np.ndarray
    )  # [all samples or the node's, block, pivot, without or with ties, run, lane]
    gains: np.ndarray  # [the best block's or the next's, cut, lane]
    order: np.ndarray  # training samples, then test samples; a node is a stretch of each
    spare: np.ndarray
    stretches: np.ndarray  # of each node that waits: start, test start, test stop
    ends: np.ndarray  # of each node that waits: 0, then where each run ends


class DecisionTree(Fitness):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        genes, samples = self.values.shape
        if samples > MOST_SAMPLES:
            raise InputError(f"dt takes at most {MOST_SAMPLES:,} samples, not {samples:,}.")
        origins, by_size, ends = self.by_class()
        self._pivots, values = ends[-2], self.values.take(origins, axis=1)
        ranks = np.empty((genes, samples), np.uint16)
        for start in range(0, genes, 256):
            part = slice(start, start + 256)
            _rank(values[part], values[part].argsort(), ranks[part])
        self._grower = Grower(
            values=values,
            ranks=ranks,
            origins=origins,
            labels=by_size,
            runs=np.arange(self.classes).repeat(np.diff(ends)),
            folds=self.folds[origins],
            **self._room(1),
            gains=aligned_zeros(2, 2 * self._pivots + 1, LANES),
            order=np.zeros(samples, np.uint32),
            spare=np.zeros(samples, np.uint32),
            stretches=np.zeros((samples + 2, 3), np.int64),
            ends=np.zeros((samples + 2, self.classes + 1), np.int64),
        )

    def _room(self, blocks: int) -> dict[str, np.ndarray]:
        tallies = (2, blocks, self._pivots, 2, self.classes, LANES)
        return {
            "lanes": aligned_zeros(blocks, len(self.labels), LANES, dtype=np.uint16),
            "tallies": aligned_zeros(*tallies, dtype=np.uint16),
        }

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        blocks = -(-_most_genes(masks) // LANES)
        if blocks > len(self._grower.lanes):
            self._grower = self._grower._replace(**self._room(blocks + blocks // 8))
        _grow_each(tuple(self._grower), masks, self.class_sizes, decisions, probabilities)


@njit(cache=True)
def _most_genes(masks: np.ndarray) -> int:
    return int(max([np.count_nonzero(mask) for mask in masks]))


@njit(cache=True)
def _rank(values: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    for gene, ascending in enumerate(order):
        rank = 0
        for at, sample in enumerate(ascending):
            rank += values[gene, sample] > values[gene, ascending[max(at - 1, 0)]]
            ranks[gene, sample] = rank


@njit(cache=True)
def _grow_each(
    parts: tuple,  # Numba takes a plain tuple from Python much faster than a named one.
    masks: np.ndarray,
    class_sizes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    grower = Grower(*parts)
    for row, mask in enumerate(masks):
        genes = np.flatnonzero(mask)
        _lay_out(grower, genes)
        for fold, sizes in enumerate(class_sizes):
            _grow(grower, genes, fold, sizes, decisions[row], probabilities[row])


@kernel
def _lay_out(grower: Grower, genes: np.ndarray) -> None:
    """Put the genes in lanes, and tally all samples, from which each fold's root will start."""
    lanes, order, ends = grower.lanes, grower.order, grower.ends[0]
    for block in range(-(-len(genes) // LANES)):
        for sample in range(len(order)):
            store(lanes, (block, sample, 0), spread(np.uint16(0)))  # a constant never splits
        for lane, gene in enumerate(genes[block * LANES : (block + 1) * LANES]):
            for sample in range(len(order)):
                lanes[block, sample, lane] = grower.ranks[gene, sample]
        _list(grower, -2, order, ends)
        _tally(
            lanes[block],
            order[: ends[-2]],
            order,
            ends,
            False,
            grower.tallies[0, block],
            grower.tallies[0, block],
        )


@kernel
def _list(
    grower: Grower, fold: int, into: np.ndarray, ends: np.ndarray, test: bool = False
) -> None:
    """The samples outside a fold, or those in it."""
    count = 0
    for run in range(len(ends)):
        ends[run] = 0
    for sample in range(len(grower.folds)):
        grower.spare[count] = sample
        count += (grower.folds[sample] == fold) == test
        ends[np.uint64(grower.runs[sample] + 1)] = count
    for run in range(1, len(ends)):
        ends[run] = max(ends[run], ends[run - 1])
    for at in range(count):
        into[at] = grower.spare[at]


@kernel
def _grow(
    grower: Grower,
    genes: np.ndarray,
    fold: int,
    class_sizes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """Nodes wait on a stack. The larger of two is on top, and subtracts the one beneath it."""
    order, stretches, ends = grower.order, grower.stretches, grower.ends
    _list(grower, fold, order, ends[1], False)
    trained = ends[1, -1]
    _list(grower, fold, order[trained:], ends[0], True)
    stretches[0, 0], stretches[1, 0], stretches[1, 1] = trained, 0, trained
    stretches[1, 2], top, subtract, before = len(order), 1, True, 0
    while top:
        start, own = stretches[top, 0], ends[top]
        members, tests = (
            order[start : start + own[-1]],
            order[stretches[top, 1] : stretches[top, 2]],
        )
        place = pivot = side = -1
        if len(tests) and not _is_pure(own):
            sources, their_ends = order[stretches[top - subtract, 0] :], ends[top - subtract]
            place, pivot, side = _best_cut(
                grower, len(genes), members[: own[-2]], own, sources, their_ends, subtract, before
            )
        before = 1
        if place < 0:
            _call(grower, own, class_sizes, tests, decisions, probabilities)
            top, subtract = top - 1, False
            continue
        gene, lefts = genes[place], grower.tallies[1, place // LANES, pivot, side]
        values = grower.values[gene]
        below = values[pivot] if side else np.nextafter(values[pivot], np.float32(-np.inf))
        size, highest, lowest = _partition(members, grower.spare, values, below)
        threshold = (np.float64(highest) + lowest) / 2
        first, last = stretches[top, 1], stretches[top, 2]
        cut = first + _partition(tests, grower.spare, values, threshold)[0]
        left, right = top + (2 * size > len(members)), top + (2 * size <= len(members))
        for run in range(len(lefts)):
            count = lefts[run, place % LANES]
            ends[left, run + 1], ends[right, run + 1] = count, own[run + 1] - count
        stretches[left, 0], stretches[left, 1], stretches[left, 2] = start, first, cut
        stretches[right, 0], stretches[right, 1], stretches[right, 2] = start + size, cut, last
        top, subtract = top + 1, True


@kernel
def _is_pure(ends: np.ndarray) -> bool:
    most = 0
    for run in range(len(ends) - 1):
        most = max(most, ends[run + 1] - ends[run])
    return most == ends[-1]


@kernel
def _best_cut(
    grower: Grower,
    genes: int,
    pivots: np.ndarray,
    ends: np.ndarray,
    sources: np.ndarray,
    their_ends: np.ndarray,
    subtract: bool,
    before: int,
) -> tuple[int, int, int]:
    """The gene's place (-1 if all are constant), the pivot, and whether the cut is above it."""
    tallies, gains = grower.tallies, grower.gains
    place, most, kept = -1, np.float32(-1), 0
    for block in range(-(-genes // LANES)):
        own = tallies[1, block]
        _tally(
            grower.lanes[block], pivots, sources, their_ends, subtract, tallies[before, block], own
        )
        gain = _gains(own, pivots, ends, gains[1 - kept])
        if gain > most:
            place, most, kept = block * LANES, gain, 1 - kept
    if place < 0:
        return -1, 0, 0
    block, lane, best = place // LANES, np.uint64(0), 2**62
    while gains[kept, 2 * len(pivots), lane] != most:
        lane += np.uint64(1)
    for cut in range(2 * len(pivots)):
        if gains[kept, cut, lane] == most:
            size = int(tallies[1, block, pivots[cut >> 1], cut & 1, -1, lane])
            best = min(best, size << 32 | cut)
    cut = best & 0xFFFFFFFF
    return place + int(np.int64(lane)), pivots[cut >> 1], cut & 1


@kernel
def _tally(
    lanes: np.ndarray,
    pivots: np.ndarray,
    sources: np.ndarray,
    ends: np.ndarray,
    subtract: bool,
    before: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Count the sources under each pivot, and those not over it, up to the end of each run."""
    # Were `one` a constant, LLVM would add it in three instructions instead of two.
    zero, one = spread(np.uint16(0)), spread(np.uint16(ends[0] + 1))
    # Two pivots at once give enough independent sums to fill the pipeline.
    for at in range(0, len(pivots), 2):
        a, b = pivots[at], pivots[np.uint64(min(at + 1, len(pivots) - 1))]
        rank_a, rank_b = load(lanes, (a, 0)), load(lanes, (b, 0))
        next_a, next_b = rank_a + one, rank_b + one
        under_a = upto_a = under_b = upto_b = zero
        for run in range(len(ends) - 1):
            for source in range(ends[run], ends[run + 1]):
                rank = load(lanes, (sources[np.uint64(source)], 0))
                under_a = if_less(rank, rank_a, under_a + one, under_a)
                upto_a = if_less(rank, next_a, upto_a + one, upto_a)
                under_b = if_less(rank, rank_b, under_b + one, under_b)
                upto_b = if_less(rank, next_b, upto_b + one, upto_b)
            a0, a1, b0, b1 = under_a, upto_a, under_b, upto_b
            if subtract:
                a0, a1 = load(before, (a, 0, run, 0)) - a0, load(before, (a, 1, run, 0)) - a1
                b0, b1 = load(before, (b, 0, run, 0)) - b0, load(before, (b, 1, run, 0)) - b1
            store(tallies, (a, 0, run, 0), a0)
            store(tallies, (a, 1, run, 0), a1)
            store(tallies, (b, 0, run, 0), b0)
            store(tallies, (b, 1, run, 0), b1)


@kernel
def _gains(tallies: np.ndarray, pivots: np.ndarray, ends: np.ndarray, gains: np.ndarray) -> float:
    """Each cut's fall in impurity, times the node's size, and in the next row each lane's best.

    That is the sum over classes of (left x size - all x left size)^2 / (left size x right size).
    """
    zero, none, size, last = spread(0), spread(-1), spread(ends[-1]), len(ends) - 2
    best0 = best1 = none
    for cut in range(2 * len(pivots)):
        pivot, side = pivots[np.uint64(cut >> 1)], cut & 1
        sizes = load(tallies, (pivot, side, last, 0))
        left0, left1 = as_floats(sizes, 0), as_floats(sizes, 1)
        sum0 = sum1 = earlier0 = earlier1 = zero
        for run in range(last):
            counts, total = load(tallies, (pivot, side, run, 0)), spread(ends[run + 1])
            excess0 = as_floats(counts, 0) * size - total * left0
            excess1 = as_floats(counts, 1) * size - total * left1
            sum0 = sum0 + (excess0 - earlier0) * (excess0 - earlier0)
            sum1 = sum1 + (excess1 - earlier1) * (excess1 - earlier1)
            earlier0, earlier1 = excess0, excess1
        pairs0, pairs1 = left0 * (size - left0), left1 * (size - left1)
        gain0 = if_less(zero, pairs0, (sum0 + earlier0 * earlier0) / pairs0, none)
        gain1 = if_less(zero, pairs1, (sum1 + earlier1 * earlier1) / pairs1, none)
        store(gains, (cut, 0), gain0)
        store(gains, (cut, WIDTH), gain1)
        best0, best1 = greater(gain0, best0), greater(gain1, best1)
    store(gains, (2 * len(pivots), 0), best0)
    store(gains, (2 * len(pivots), WIDTH), best1)
    return largest(greater(best0, best1))


@kernel
def _partition(
    members: np.ndarray, spare: np.ndarray, values: np.ndarray, threshold: float
) -> tuple[np.int64, np.float32, np.float32]:
    """Move those at or below the threshold to the front, in order.

    Returns their number, and the values on either side of the threshold.
    """
    left, right = np.uint64(0), np.uint64(0)
    highest, lowest = np.float32(-np.inf), np.float32(np.inf)
    for sample in members:
        members[left] = spare[right] = sample
        low = np.uint64(values[sample] <= threshold)
        left, right = left + low, right + np.uint64(1) - low
    for at in range(left):
        highest = max(highest, values[members[at]])
    for at in range(right):
        members[left + at] = spare[at]
        lowest = min(lowest, values[spare[at]])
    return np.int64(left), highest, lowest


@kernel
def _call(
    grower: Grower,
    ends: np.ndarray,
    class_sizes: np.ndarray,
    tests: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """At a leaf. With Laplace's correction, a large pure leaf is surer than a small one."""
    winner, most, mass = 0, -1, ends[-1]
    for run, label in enumerate(grower.labels):
        count = ends[run + 1] - ends[run]
        mass += class_sizes[label] > 0
        if count > most or (count == most and label < winner):
            winner, most = label, count
    for run, label in enumerate(grower.labels):
        chance = (ends[run + 1] - ends[run] + (class_sizes[label] > 0)) / mass
        for test in tests:
            sample = grower.origins[test]
            decisions[sample], probabilities[sample, label] = winner, chance
