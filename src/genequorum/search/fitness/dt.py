"""A fully grown Gini tree (CART). Equal splits go to the first gene and the lowest threshold.

Genes are sorted once. Similar subsets grow mostly the same nodes, so each gene's best gain at a
node is remembered. Only branches that a test sample reaches are grown.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from genequorum.search.fitness.base import Fitness, Prediction

MOST_NODES = 4096
MOST_BYTES = 128 * 2**20
TIE = np.float32(1e-7)  # Closer values are not split, as in scikit-learn.
NO_SPLIT, UNKNOWN = -1.0, -2.0


class Grower(NamedTuple):
    values: np.ndarray  # [gene, sample]
    ranks: np.ndarray  # [gene, sample]
    labels: np.ndarray
    tokens: np.ndarray  # a random word for each sample; a node is known by their XOR
    nodes: np.ndarray  # the node that owns each row of `gains`
    gains: np.ndarray  # [row, gene]
    inverse: np.ndarray  # 1 / n
    present: np.ndarray  # scratch: one bit for each rank
    by_rank: np.ndarray  # scratch: the sample at each rank
    ordered: np.ndarray  # scratch: a node's samples, sorted by one gene
    counts: np.ndarray  # scratch: a node's samples in each class
    left: np.ndarray  # scratch: those to the left of a threshold


class DecisionTree(Fitness):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        genes, samples = self.values.shape
        ranks = np.empty((genes, samples), np.uint32)
        for start in range(0, genes, 256):
            part = slice(start, start + 256)
            np.put_along_axis(ranks[part], self.values[part].argsort(), np.arange(samples), axis=1)
        rows = min(MOST_NODES, max(1, MOST_BYTES // (4 * genes)))
        self.grower = Grower(
            values=self.values,
            ranks=ranks,
            labels=self.labels.astype(np.uint32),
            tokens=np.random.default_rng(0).integers(2**63, size=samples),
            nodes=np.zeros(rows, np.int64),
            gains=np.empty((rows, genes), np.float32),
            inverse=1 / np.maximum(np.arange(samples + 1), 1),
            present=np.zeros(samples // 64 + 1, np.int64),
            by_rank=np.zeros(samples, np.uint32),
            ordered=np.zeros(samples, np.uint32),
            counts=np.zeros(self.classes, np.int64),
            left=np.zeros(self.classes, np.int64),
        )

    def predict(self, genes: np.ndarray) -> Prediction:
        prediction = self._undecided()
        _grow(self.grower, np.array(genes, np.int64), self.folds, self.class_sizes, *prediction)
        return prediction


@njit(cache=True, error_model="numpy")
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


@njit(error_model="numpy")
def best_split(grower: Grower, genes: np.ndarray, members: np.ndarray) -> tuple[int, float]:
    """The gene and threshold that lower impurity most, or gene -1 at a leaf."""
    counts, node, squares = grower.counts, 0, 0
    counts.fill(0)
    for sample in members:
        counts[grower.labels[sample]] += 1
        node ^= grower.tokens[sample]
    for count in counts:
        squares += count * count
    if squares == len(members) * len(members):
        return -1, 0.0

    row = node % len(grower.nodes)
    gains = grower.gains[row]
    if grower.nodes[row] != node:
        grower.nodes[row] = node
        gains.fill(UNKNOWN)
    perfect = len(members) - squares / len(members) - 1e-5
    best, most = -1, NO_SPLIT
    for gene in genes:
        if gains[gene] == UNKNOWN:
            gains[gene] = _best_cut(grower, gene, members, squares)[0]
        if gains[gene] > most:
            best, most = gene, gains[gene]
            if most >= perfect:
                break
    return (best, _best_cut(grower, best, members, squares)[1]) if best >= 0 else (-1, 0.0)


@njit(error_model="numpy")
def _best_cut(grower: Grower, gene: int, members: np.ndarray, squares: int) -> tuple[float, float]:
    """One gene's largest fall in size-weighted Gini impurity, and its threshold."""
    present, by_rank, ordered = grower.present, grower.by_rank, grower.ordered
    ranks, values, left, inverse = (
        grower.ranks[gene],
        grower.values[gene],
        grower.left,
        grower.inverse,
    )
    # Setting a bit for each member's rank sorts the node in linear time.
    for sample in members:
        rank = ranks[sample]
        present[rank >> 6] |= 1 << (rank & 63)
        by_rank[rank] = sample
    size = 0
    for w in range(len(present)):
        word, present[w] = present[w], 0
        while word:
            ordered[np.uint64(size)] = by_rank[np.uint64(64 * w + trailing_zeros(word))]
            word &= word - 1
            size += 1
    left.fill(0)
    left_squares, right_squares, best, best_at = 0, squares, 0.0, 0
    for at in range(size - 1):
        label = grower.labels[ordered[at]]
        left_squares += 2 * left[label] + 1
        right_squares -= 2 * (grower.counts[label] - left[label]) - 1
        left[label] += 1
        purity = left_squares * inverse[at + 1] + right_squares * inverse[np.uint64(size - 1 - at)]
        purity *= values[ordered[at + 1]] > values[ordered[at]] + TIE
        best_at = at if purity > best else best_at
        best = max(best, purity)
    below, above = values[ordered[best_at]], values[ordered[best_at + 1]]
    if best == 0:
        return NO_SPLIT, 0.0
    return best - squares * inverse[size], np.float64(below) / 2 + np.float64(above) / 2


@njit
def _partition(members: np.ndarray, values: np.ndarray, threshold: float) -> int:
    """Move the members at or below the threshold to the front, and count them."""
    count = 0
    for at in range(len(members)):
        sample = members[at]
        members[at], members[count] = members[count], sample
        count += values[sample] <= threshold
    return count
