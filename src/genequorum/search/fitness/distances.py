"""Squared Euclidean distances between all samples. One matrix serves every fold.

It is stored in strips of WIDTH columns, as [strip, row, lane], the order in which it is read.
"""

import numpy as np
from numba import njit

from genequorum.search.fitness.additive import Additive
from genequorum.search.fitness.simd import (
    WIDTH,
    aligned_zeros,
    interleave,
    load,
    padded,
    spread,
    store,
)

BLOCK = 64  # genes at a time, so that their values stay in the processor's cache
RIFFLES = WIDTH.bit_length() - 1


class DistanceBased(Additive):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        genes, samples = self.values.shape
        self.length = padded(samples)
        self._padded = aligned_zeros(genes, self.length)
        self._padded[:, :samples] = self.values
        self._block = aligned_zeros(self.length // WIDTH, BLOCK, WIDTH)

    def _zeros(self, subsets: int) -> np.ndarray:
        return aligned_zeros(subsets, self.length // WIDTH, self.length, WIDTH)

    def _sum_each(self, totals: np.ndarray, masks: np.ndarray) -> None:
        _sum_each(totals, self._padded, len(self.labels), masks, self._block)

    def _update(
        self, total: np.ndarray, start: np.ndarray | None, added: np.ndarray, removed: np.ndarray
    ) -> None:
        source, keep = (total, 0.0) if start is None else (start, 1.0)
        _add(total, source, keep, self._padded, len(self.labels), added, 1.0, self._block)
        if len(removed):
            _add(total, total, 1.0, self._padded, len(self.labels), removed, -1.0, self._block)
        _mirror(total, self._block)


@njit(cache=True)
def _sum_each(
    totals: np.ndarray, values: np.ndarray, samples: int, masks: np.ndarray, block: np.ndarray
) -> None:
    for row, total in enumerate(totals):
        _add(total, total, 0.0, values, samples, np.flatnonzero(masks[row]), 1.0, block)
        _mirror(total, block)


@njit(cache=True, error_model="numpy")
def _add(
    total: np.ndarray,
    source: np.ndarray,
    keep: float,
    values: np.ndarray,
    samples: int,
    genes: np.ndarray,
    sign: float,
    block: np.ndarray,
) -> None:
    """In the upper triangle, total = keep x source + sign x the genes' squared differences."""
    for start in range(0, max(len(genes), 1), BLOCK):
        count = min(BLOCK, len(genes) - start)
        for g in range(count):
            for strip in range(len(block)):
                store(block, (strip, g, 0), load(values, (genes[start + g], strip * WIDTH)))
        # Eight samples against a strip of WIDTH: enough independent sums to fill the pipeline.
        for row in range(0, samples, 8):
            own, lane = np.uint64(row // WIDTH), np.uint8(row % WIDTH)
            for strip in range(row // WIDTH, len(block)):
                s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0)
                for g in range(count):
                    others = load(block, (strip, g, 0))
                    d0 = others - spread(block[own, g, lane])
                    d1 = others - spread(block[own, g, lane + 1])
                    d2 = others - spread(block[own, g, lane + 2])
                    d3 = others - spread(block[own, g, lane + 3])
                    d4 = others - spread(block[own, g, lane + 4])
                    d5 = others - spread(block[own, g, lane + 5])
                    d6 = others - spread(block[own, g, lane + 6])
                    d7 = others - spread(block[own, g, lane + 7])
                    s0, s1, s2, s3 = s0 + d0 * d0, s1 + d1 * d1, s2 + d2 * d2, s3 + d3 * d3
                    s4, s5, s6, s7 = s4 + d4 * d4, s5 + d5 * d5, s6 + d6 * d6, s7 + d7 * d7
                sums = (s0, s1, s2, s3, s4, s5, s6, s7)
                for offset in range(8):
                    cell = (strip, row + offset, 0)
                    store(
                        total, cell, spread(keep) * load(source, cell) + spread(sign) * sums[offset]
                    )
        source, keep = total, 1.0


@njit(cache=True)
def _mirror(total: np.ndarray, scratch: np.ndarray) -> None:
    """Copy the upper triangle to the lower, a square tile at a time."""
    for low in range(len(total)):
        for high in range(low + 1, len(total)):
            # Riffling a tile's lines log2(WIDTH) times transposes it.
            _riffle(total, high, low, scratch, 0, 0)
            for turn in range(RIFFLES - 2):
                _riffle(scratch, 0, turn, scratch, 0, turn + 1)
            _riffle(scratch, 0, RIFFLES - 2, total, low, high)


@njit
def _riffle(
    source: np.ndarray, strip: int, tile: int, target: np.ndarray, to_strip: int, to_tile: int
) -> None:
    for line in range(WIDTH // 2):
        row, to_row = tile * WIDTH + line, to_tile * WIDTH + 2 * line
        upper, lower = load(source, (strip, row, 0)), load(source, (strip, row + WIDTH // 2, 0))
        first, second = interleave(upper, lower)
        store(target, (to_strip, to_row, 0), first)
        store(target, (to_strip, to_row + 1, 0), second)
