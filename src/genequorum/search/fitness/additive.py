"""Classifiers that decide from a sum over genes, so that one subset's sum leads to the next."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from numba import njit

from genequorum.outcome import NO_GENES
from genequorum.search.fitness.base import Fitness, Parents
from genequorum.search.fitness.simd import count_bits, trailing_zeros

FEW_GENES = 64  # Summing this many afresh is as quick as finding a sum to start from.
MOST_SUMS = 160
MOST_BYTES = 256 * 2**20
BATCH_BYTES = 2**18  # of sums that are made at once, so that they stay in the processor's cache
MOST_WEAR = 200  # Rounding grows with each update; this holds it near 1e-6 of the sum.


class Additive(Fitness):
    @abstractmethod
    def _zeros(self, subsets: int) -> np.ndarray:
        """So many sums over no genes."""

    @abstractmethod
    def _sum_each(self, totals: np.ndarray, masks: np.ndarray) -> None:
        """Set each of `totals` to the sum over its mask's genes."""

    @abstractmethod
    def _update(
        self, total: np.ndarray, start: np.ndarray | None, added: np.ndarray, removed: np.ndarray
    ) -> None:
        """Set `total` to `start`, or to zero, plus some genes' terms and less others'."""

    @abstractmethod
    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None: ...

    @cached_property
    def _scratch(self) -> np.ndarray:
        return self._zeros(min(64, max(1, BATCH_BYTES // self._zeros(1).nbytes)))

    @cached_property
    def _recent(self) -> "RecentSums":
        return RecentSums(self)

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        if np.count_nonzero(masks) <= FEW_GENES * len(masks):
            for start in range(0, len(masks), len(self._scratch)):
                rows = slice(start, start + len(self._scratch))
                own = masks[rows]
                totals = self._scratch[: len(own)]
                self._sum_each(totals, own)
                self._classify(totals, own, decisions[rows], probabilities[rows])
            return
        self._recent.retain(_pack(parents()), len(masks))
        subsets = _pack(masks)
        if len(masks) > 2:
            majority = masks.view(np.uint8).sum(axis=0, dtype=np.uint16) > len(masks) // 2
            self._recent.add_if_shortcut(_pack(majority[None])[0], subsets)
        for row, subset in enumerate(subsets):
            total, one = self._recent.total(subset), slice(row, row + 1)
            self._classify(total[None], masks[one], decisions[one], probabilities[one])


class RecentSums:
    """The sums of recent subsets. A new sum starts from the one that differs by fewest genes."""

    def __init__(self, fitness: Additive) -> None:
        self.fitness = fitness
        slots = min(MOST_SUMS, max(1, MOST_BYTES // fitness._scratch[0].nbytes))
        self.subsets = _pack(np.zeros((slots, len(fitness.values)), bool))
        self.totals: dict[int, np.ndarray] = {}
        self.wear = np.zeros(slots)  # the sizes of all the sums that led to this one
        self.last_used = np.zeros(slots, np.int64)
        self.clock, self.room = 0, 4

    def retain(self, subsets: np.ndarray, coming: int) -> None:
        """Keep these sums, and room for so many more. Fewer sums stay in a faster cache."""
        self.room = max(self.room, 3 * (len(subsets) + coming))
        self.clock += 1
        for subset in subsets:
            self.last_used[_nearest(self.subsets[: self.room], subset)[0]] = self.clock

    def add_if_shortcut(self, centre: np.ndarray, subsets: np.ndarray) -> None:
        """A population is often nearer to its own majority vote than to any earlier subset."""
        saved = sum(
            max(0, _nearest(self.subsets, subset)[1] - _nearest(centre[None], subset)[1])
            for subset in subsets
        )
        if saved > _nearest(self.subsets, centre)[1] + FEW_GENES:
            self.total(centre)

    def total(self, subset: np.ndarray) -> np.ndarray:
        """The subset's sum, valid until the next call."""
        start, flips, size = _nearest(self.subsets[: self.room], subset)
        self.clock += 1
        self.last_used[start] = self.clock
        slot = int(self.last_used[: self.room].argmin())
        if slot not in self.totals:
            self.totals[slot] = self.fitness._zeros(1)[0]
        total = self.totals[slot]
        if flips < size and self.wear[start] < MOST_WEAR * size:
            before = self.subsets[start]
            added, removed = _genes(subset & ~before), _genes(before & ~subset)
            self.fitness._update(total, self.totals[start], added, removed)
            self.wear[slot] = self.wear[start] + size + flips
        else:
            self.fitness._update(total, None, _genes(subset), NO_GENES)
            self.wear[slot] = size
        self.subsets[slot] = subset
        self.last_used[slot] = self.clock
        return total


def _pack(masks: np.ndarray) -> np.ndarray:
    """One bit a gene, in 64-bit words."""
    packed = np.packbits(masks, axis=1, bitorder="little")
    words = np.zeros((len(masks), -(-packed.shape[1] // 8)), np.int64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


@njit(cache=True)
def _nearest(subsets: np.ndarray, subset: np.ndarray) -> tuple[int, int, int]:
    """The nearest row, the flips from it (or from no genes, if fewer), and the subset's size."""
    size = 0
    for w in range(len(subset)):
        size += count_bits(subset[w])
    nearest, fewest = 0, size
    for row in range(len(subsets)):
        flips = 0
        for w in range(len(subset)):
            flips += count_bits(subsets[row, w] ^ subset[w])
        if flips < fewest:
            nearest, fewest = row, flips
    return nearest, fewest, size


@njit(cache=True)
def _genes(subset: np.ndarray) -> np.ndarray:
    genes = np.empty(64 * len(subset), np.int64)
    count = 0
    for w in range(len(subset)):
        word = subset[w]
        while word:
            genes[count] = 64 * w + trailing_zeros(word)
            count += 1
            word &= word - 1
    return genes[:count]
