"""A fully grown Gini tree (CART). Equal splits go to the first gene and the lowest threshold.

Each lane of a register is a gene, and nothing is sorted at a node. The best cut lies where the
class changes (Breiman 1996), so it is next to a *pivot*: a sample outside the commonest class.
Each pivot keeps a tally of its node's samples below it. After a split, the smaller side is tallied
afresh and subtracted from the larger. Only branches that a test sample reaches are grown.
"""

from typing import Any, NamedTuple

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
    ties: np.ndarray  # [gene, sample]
    origins: np.ndarray  # each sample's own number
    labels: np.ndarray  # of each run of samples
    runs: np.ndarray  # each sample's
    folds: np.ndarray
    lanes: np.ndarray  # [block of genes, sample, lane]: the subset's ranks
    tied: np.ndarray  # [block, sample]: in any lane
    # [all samples or the node's, block, cut, run, lane]. A pivot has a cut below it and one above.
    tallies: np.ndarray
    cuts: np.ndarray
    gains: np.ndarray  # [the best block's or the next's, cut, lane]
    totals: np.ndarray  # the node's samples up to the end of each run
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
        ranks, ties = np.empty((genes, samples), np.uint16), np.zeros((genes, samples), bool)
        for start in range(0, genes, 256):
            part = slice(start, start + 256)
            _rank(values[part], values[part].argsort(), ranks[part], ties[part])
        self._grower = Grower(
            values=values,
            ranks=ranks,
            ties=ties,
            origins=origins,
            labels=by_size,
            runs=np.arange(self.classes).repeat(np.diff(ends)),
            folds=self.folds[origins],
            **self._room(1),
            cuts=np.zeros(2 * self._pivots + 3, np.uint32),
            gains=aligned_zeros(2, 2 * self._pivots + 1, LANES),
            totals=np.zeros(self.classes, np.float32),
            order=np.zeros(samples, np.uint32),
            spare=np.zeros(samples, np.uint32),
            stretches=np.zeros((samples + 2, 3), np.int64),
            ends=np.zeros((samples + 2, self.classes + 1), np.int64),
        )

    def _room(self, blocks: int) -> dict[str, np.ndarray]:
        tallies = (2, blocks, 2 * self._pivots, self.classes, LANES)
        return {
            "lanes": aligned_zeros(blocks, len(self.labels), LANES, dtype=np.uint16),
            "tied": np.zeros((blocks, len(self.labels)), bool),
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
def _rank(values: np.ndarray, order: np.ndarray, ranks: np.ndarray, ties: np.ndarray) -> None:
    for gene, ascending in enumerate(order):
        ranks[gene, ascending[0]] = rank = 0
        for at in range(1, len(ascending)):
            earlier, sample = ascending[at - 1], ascending[at]
            if values[gene, sample] > values[gene, earlier]:
                rank += 1
            else:
                ties[gene, earlier] = ties[gene, sample] = True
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
            # Spare lanes repeat the first gene, and so never win.
            store(lanes, (block, sample, 0), spread(grower.ranks[genes[block * LANES], sample]))
            grower.tied[block, sample] = False
        for lane, gene in enumerate(genes[block * LANES : (block + 1) * LANES]):
            for sample in range(len(order)):
                lanes[block, sample, lane] = grower.ranks[gene, sample]
            for sample in range(len(order)):
                grower.tied[block, sample] |= grower.ties[gene, sample]
        _list(grower, -2, order, ends)
        _tally(
            grower,
            block,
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
        gene, lefts = genes[place], grower.tallies[1, place // LANES, 2 * pivot + side]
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
    for run in range(len(grower.totals)):
        grower.totals[run] = ends[run + 1]
    place, most, kept = -1, np.float32(-1), 0
    for block in range(-(-genes // LANES)):
        own = tallies[1, block]
        _tally(grower, block, pivots, sources, their_ends, subtract, tallies[before, block], own)
        gain = _gains(own, pivots, grower.totals, gains[1 - kept])
        if gain > most:
            place, most, kept = block * LANES, gain, 1 - kept
    if place < 0:
        return -1, 0, 0
    block, lane, best = place // LANES, np.uint64(0), 2**62
    while gains[kept, 2 * len(pivots), lane] != most:
        lane += np.uint64(1)
    for cut in range(2 * len(pivots)):
        if gains[kept, cut, lane] == most:
            size = int(tallies[1, block, 2 * pivots[cut >> 1] + (cut & 1), -1, lane])
            best = min(best, size << 32 | cut)
    cut = best & 0xFFFFFFFF
    return place + int(np.int64(lane)), pivots[cut >> 1], cut & 1


@kernel
def _tally(
    grower: Grower,
    block: int,
    pivots: np.ndarray,
    sources: np.ndarray,
    ends: np.ndarray,
    subtract: bool,
    before: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Count the sources to the left of each cut, up to the end of each run."""
    lanes, tied, cuts, count = grower.lanes[block], grower.tied[block], grower.cuts, 0
    for pivot in pivots:
        cuts[np.uint64(count)], cuts[np.uint64(count + 1)] = 2 * pivot, 2 * pivot + 1
        count += 1 + tied[pivot]
    cuts[count] = cuts[count + 1] = cuts[count + 2] = cuts[count - 1]
    # Were `one` a constant, LLVM would add it in three instructions instead of two.
    zero, one = spread(np.uint16(0)), spread(np.uint16(ends[0] + 1))

    def bound(cut: int) -> Any:
        return load(lanes, (cut >> 1, 0)) + spread(np.uint16(cut & 1))

    def final(cut: int, run: int, counted: Any) -> Any:
        return load(before, (cut, run, 0)) - counted if subtract else counted

    # Four cuts at once give enough independent sums to fill the pipeline.
    for at in range(0, count, 4):
        a, b, c, d = cuts[at], cuts[at + 1], cuts[at + 2], cuts[at + 3]
        bounds, s0, s1, s2, s3 = (bound(a), bound(b), bound(c), bound(d)), zero, zero, zero, zero
        for run in range(len(ends) - 1):
            for source in range(ends[run], ends[run + 1]):
                rank = load(lanes, (sources[np.uint64(source)], 0))
                s0, s1 = (
                    if_less(rank, bounds[0], s0 + one, s0),
                    if_less(rank, bounds[1], s1 + one, s1),
                )
                s2, s3 = (
                    if_less(rank, bounds[2], s2 + one, s2),
                    if_less(rank, bounds[3], s3 + one, s3),
                )
            found = final(a, run, s0), final(b, run, s1), final(c, run, s2), final(d, run, s3)
            for place, cut in enumerate((a, b, c, d)):
                store(tallies, (cut, run, 0), found[place])
    # Without ties, the cut above a pivot differs from the one below by that pivot alone.
    for pivot in pivots:
        if not tied[pivot]:
            for run in range(len(ends) - 1):
                itself = spread(np.uint16(run >= grower.runs[pivot]))
                store(tallies, (2 * pivot + 1, run, 0), load(tallies, (2 * pivot, run, 0)) + itself)


@kernel
def _gains(tallies: np.ndarray, pivots: np.ndarray, totals: np.ndarray, gains: np.ndarray) -> float:
    """Each cut's fall in impurity, times the node's size, and in the next row each lane's best.

    That is the sum over classes of (left x size - all x left size)^2 / (left size x right size).
    """
    zero, none, size, last = spread(0), spread(-1), spread(totals[-1]), len(totals) - 1
    best0 = best1 = none
    for cut in range(2 * len(pivots)):
        own = 2 * pivots[np.uint64(cut >> 1)] + (cut & 1)
        sizes = load(tallies, (own, last, 0))
        left0, left1 = as_floats(sizes, 0), as_floats(sizes, 1)
        sum0 = sum1 = earlier0 = earlier1 = zero
        for run in range(last):
            counts, total = load(tallies, (own, run, 0)), spread(totals[run])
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
