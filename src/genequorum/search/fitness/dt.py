"""A fully grown Gini tree (CART). Equal splits go to the first gene and the lowest threshold.

Genes are sorted once. Similar subsets grow mostly the same nodes, so each gene's best gain at a
node is remembered. Only branches that a test sample reaches are grown.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from genequorum.search.fitness.base import Fitness, Parents
from genequorum.search.fitness.simd import count_bits

MOST_NODES = 4096
MOST_BYTES = 128 * 2**20
NO_SPLIT, UNKNOWN = -1.0, -2.0


class Grower(NamedTuple):
    values: np.ndarray  # [gene, sample]
    ranks: np.ndarray  # [gene, sample]: its own rank, then where its run of ties starts and stops
    labels: np.ndarray
    tokens: np.ndarray  # a random word for each sample; a node is known by their XOR
    nodes: np.ndarray  # the node that owns each row of `gains`
    gains: np.ndarray  # [row, gene]
    inverse: np.ndarray  # 1 / n
    # The node and gene in hand:
    counts: np.ndarray  # its samples in each class
    minority: np.ndarray  # its samples outside the commonest class
    present: np.ndarray  # [word, class]: a bit for the rank of each sample
    before: np.ndarray  # [word, class]: the bits set in earlier words
    purities: np.ndarray  # [minority sample, cut below or above it]


class DecisionTree(Fitness):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        genes, samples = self.values.shape
        ranks = np.empty((genes, samples, 3), np.uint16 if samples < 2**16 else np.uint32)
        for start in range(0, genes, 256):
            part = slice(start, start + 256)
            _rank(self.values[part], self.values[part].argsort(), ranks[part])
        rows = min(MOST_NODES, max(1, MOST_BYTES // (4 * genes)))
        self.grower = Grower(
            values=self.values,
            ranks=ranks,
            labels=self.labels.astype(np.uint32),
            tokens=np.random.default_rng(0).integers(0, 2**63, (samples,), np.int64),
            nodes=np.zeros(rows, np.int64),
            gains=np.empty((rows, genes), np.float32),
            inverse=1 / np.maximum(np.arange(samples + 1), 1),
            counts=np.zeros(self.classes, np.int64),
            minority=np.zeros(samples, np.uint32),
            present=np.zeros((samples // 64 + 1, self.classes), np.int64),
            before=np.zeros((samples // 64 + 1, self.classes), np.int64),
            purities=np.zeros((samples, 2)),
        )

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        _grow_each(self.grower, masks, self.folds, self.class_sizes, decisions, probabilities)


@njit(cache=True)
def _rank(values: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    genes, samples = values.shape
    for gene in range(genes):
        row, ascending, start = values[gene], order[gene], 0
        for stop in range(1, samples + 1):
            if stop == samples or row[ascending[stop]] > row[ascending[start]]:
                for rank in range(start, stop):
                    cell = ranks[gene, ascending[rank]]
                    cell[0], cell[1], cell[2] = rank, start, stop
                start = stop


@njit(cache=True)
def _grow_each(
    grower: Grower,
    masks: np.ndarray,
    folds: np.ndarray,
    class_sizes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    for row, mask in enumerate(masks):
        _grow(grower, np.flatnonzero(mask), folds, class_sizes, decisions[row], probabilities[row])


@njit(error_model="numpy")
def _grow(
    grower: Grower,
    genes: np.ndarray,
    folds: np.ndarray,
    class_sizes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    samples, classes = probabilities.shape
    # Training samples, then test samples. A node is a run of each.
    order = np.empty(samples, np.uint32)
    for fold in range(len(class_sizes)):
        trained, tested = 0, samples
        for sample in range(samples):
            if folds[sample] == fold:
                tested -= 1
                order[tested] = sample
            else:
                order[trained] = sample
                trained += 1
        pending = [(0, trained, tested, samples)]
        while len(pending):
            start, stop, test_start, test_stop = pending.pop()
            if test_start == test_stop:
                continue
            members, tests = order[start:stop], order[test_start:test_stop]
            gene, threshold = best_split(grower, genes, members)
            if gene >= 0:
                cut = start + _partition(members, grower.values[gene], threshold)
                test_cut = test_start + _partition(tests, grower.values[gene], threshold)
                pending.append((start, cut, test_start, test_cut))
                pending.append((cut, stop, test_cut, test_stop))
                continue
            # Laplace's correction: a large pure leaf is surer than a small one.
            winner = mass = 0
            for label in range(classes):
                mass += grower.counts[label] + (class_sizes[fold, label] > 0)
                if grower.counts[label] > grower.counts[winner]:
                    winner = label
            for sample in tests:
                decisions[sample] = winner
                for label in range(classes):
                    seen = class_sizes[fold, label] > 0
                    probabilities[sample, label] = (grower.counts[label] + seen) / mass


# These allocate nothing, and counting references to the grower's arrays would double their time.
@njit(error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def best_split(grower: Grower, genes: np.ndarray, members: np.ndarray) -> tuple[int, float]:
    """The gene and threshold that lower impurity most, or gene -1 at a leaf."""
    counts, labels, minority, size = grower.counts, grower.labels, grower.minority, len(members)
    node = squares = commonest = others = 0
    for label in range(len(counts)):
        counts[label] = 0
    for sample in members:
        counts[labels[sample]] += 1
        node ^= grower.tokens[sample]
    for label in range(len(counts)):
        squares += counts[label] * counts[label]
        commonest = label if counts[label] > counts[commonest] else commonest
    if counts[commonest] == size:
        return -1, 0.0
    # The best cut lies where the class changes (Breiman 1996), so it touches one of these.
    for sample in members:
        minority[others] = sample
        others += labels[sample] != commonest
    minority = minority[:others]

    row = node % len(grower.nodes)
    gains = grower.gains[row]
    if grower.nodes[row] != node:
        grower.nodes[row] = node
        for gene in range(len(gains)):
            gains[gene] = UNKNOWN
    best = _best_gene(grower, genes, members, minority, squares / size, gains)
    if best < 0:
        return -1, 0.0

    # Only gains are remembered, so the winner is tried again to find its cut.
    gene = genes[best]
    gains[gene] = UNKNOWN
    _best_gene(grower, genes[best : best + 1], members, minority, squares / size, gains)
    ranks, values, purities = grower.ranks[gene], grower.values[gene], grower.purities
    purest, cut, below, above = 0.0, 0, -np.inf, np.inf
    for other in range(others):
        for side in range(2):
            purity, place = purities[other, side], ranks[minority[other], 1 + side]
            if purity > purest or (purity == purest and place < cut):
                purest, cut = purity, place
    for sample in members:
        below = max(below, values[sample] if ranks[sample, 0] < cut else -np.inf)
        above = min(above, values[sample] if ranks[sample, 0] >= cut else np.inf)
    return gene, (below + above) / 2


@njit(error_model="numpy", _nrt=False)  # type: ignore[call-overload]
def _best_gene(
    grower: Grower,
    genes: np.ndarray,
    members: np.ndarray,
    minority: np.ndarray,
    node_purity: float,
    gains: np.ndarray,
) -> int:
    """The place in `genes` of the largest gain, or -1 if all are constant. Fills unknown gains.

    Purity is the number of samples less their size-weighted Gini impurity.
    """
    present, before, ranks, inverse = grower.present, grower.before, grower.ranks, grower.inverse
    counts, labels, purities = grower.counts, grower.labels, grower.purities
    words, classes = present.shape
    best, most = -1, NO_SPLIT
    for place in range(len(genes)):
        gene = np.uint64(genes[place])  # Unsigned indices are not checked for wrapping around.
        if gains[gene] == UNKNOWN:
            for sample in members:
                rank = np.int64(ranks[gene, sample, 0])
                present[rank >> 6, labels[sample]] |= 1 << (rank & 63)
            for label in range(classes):
                count = 0
                for word in range(words):
                    before[word, label] = count
                    count += count_bits(present[word, label])
            purest = 0.0
            for other in range(len(minority)):
                for side in range(2):
                    cut = np.int64(ranks[gene, minority[other], 1 + side])
                    last, lower = cut >> 6, (1 << (cut & 63)) - 1
                    size = left_squares = right_squares = 0
                    for label in range(classes):
                        left = before[last, label] + count_bits(present[last, label] & lower)
                        size += left
                        left_squares += left * left
                        right_squares += (counts[label] - left) * (counts[label] - left)
                    purity = left_squares * inverse[np.uint64(size)]
                    purity += right_squares * inverse[np.uint64(len(members) - size)]
                    purity = purity if 0 < size < len(members) else 0.0
                    purities[other, side] = purity
                    purest = purity if purity > purest else purest
            for word in range(words):
                for label in range(classes):
                    present[word, label] = 0
            gains[gene] = purest - node_purity if purest else NO_SPLIT
        if gains[gene] > most:
            best, most = place, gains[gene]
            if most == np.float32(len(members) - node_purity):  # Both sides are pure.
                break
    return best


@njit(_nrt=False)  # type: ignore[call-overload]
def _partition(members: np.ndarray, values: np.ndarray, threshold: float) -> int:
    """Move the members at or below the threshold to the front, and count them."""
    count = 0
    for at in range(len(members)):
        sample = members[at]
        members[at], members[count] = members[count], sample
        count += values[sample] <= threshold
    return count
