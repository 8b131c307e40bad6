"""Squared Euclidean distances between all samples. One matrix serves every fold.

It is stored in strips of WIDTH columns, as [strip, row, lane], the order in which it is read.
A classifier sets the order of the samples, and says which square tiles it will read.
"""

from typing import Any

import numpy as np
from numba import njit

from genequorum.search.fitness.additive import Additive
from genequorum.search.fitness.simd import (
    WIDTH,
    aligned_zeros,
    kernel,
    load,
    padded,
    spread,
    store,
    transpose,
)

BLOCK = 64  # genes at a time, so that their values stay in the processor's cache


class DistanceBased(Additive):
    def _arrange(self, origins: np.ndarray, needed: np.ndarray | bool = True) -> None:
        """`origins` has the samples in their new order. `needed` is [strip, strip], symmetric."""
        genes, samples = self.values.shape
        self.length = padded(samples)
        strips = self.length // WIDTH
        values = aligned_zeros(genes, self.length)
        values[:, :samples] = self.values.take(origins, axis=1)
        tiles = np.ones((strips, strips), bool) & needed
        self._layout = values, samples, tiles, aligned_zeros(strips, BLOCK, WIDTH)

    def _zeros(self, subsets: int) -> np.ndarray:
        return aligned_zeros(subsets, self.length // WIDTH, self.length, WIDTH)

    def _sum_each(self, totals: np.ndarray, masks: np.ndarray) -> None:
        _sum_each(totals, masks, self._layout)

    def _update(
        self, total: np.ndarray, start: np.ndarray | None, added: np.ndarray, removed: np.ndarray
    ) -> None:
        source, keep = (total, False) if start is None else (start, True)
        _update(total, source, keep, np.concatenate([added, removed]), len(added), self._layout)


@njit(cache=True)
def _sum_each(totals: np.ndarray, masks: np.ndarray, layout: tuple) -> None:
    for row, total in enumerate(totals):
        genes = np.flatnonzero(masks[row])
        _update(total, total, False, genes, len(genes), layout)


@njit(cache=True, error_model="numpy")
def _update(
    total: np.ndarray, source: np.ndarray, keep: bool, genes: np.ndarray, added: int, layout: tuple
) -> None:
    """The source if kept, plus the first genes' squared differences, less the others'."""
    values, samples, needed, block = layout
    for start in range(0, max(len(genes), 1), BLOCK):
        count = min(BLOCK, len(genes) - start)
        for g in range(count):
            for strip in range(len(block)):
                store(block, (strip, g, 0), load(values, (genes[start + g], strip * WIDTH)))
        plus = min(max(added - start, 0), count)
        for high in range(len(block)):
            for low in range(high + 1):
                if not needed[high, low]:
                    continue
                for row in range(low * WIDTH, min((low + 1) * WIDTH, samples), 8):
                    more = _squares(block, high, row, 0, plus)
                    less = _squares(block, high, row, plus, count)
                    for offset in range(8):
                        cell, new = (high, row + offset, 0), more[offset] - less[offset]
                        store(total, cell, new + load(source, cell) if keep else new)
                if low < high and start + count == len(genes):
                    transpose(total, (high, low * WIDTH, 0), (low, high * WIDTH, 0))
        source, keep = total, True


@kernel
def _squares(block: np.ndarray, strip: int, row: int, start: int, stop: int) -> tuple:
    """Eight samples against a strip: enough independent sums to fill the pipeline."""
    own, lane = np.uint64(row // WIDTH), np.uint8(row % WIDTH)

    # Each difference is used at once: AVX2 has too few registers to hold all eight.
    def add(total: Any, g: int, offset: int) -> Any:
        difference = load(block, (strip, g, 0)) - spread(block[own, g, lane + offset])
        return total + difference * difference

    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0)
    for g in range(np.uint64(start), np.uint64(stop)):
        s0, s1, s2, s3 = add(s0, g, 0), add(s1, g, 1), add(s2, g, 2), add(s3, g, 3)
        s4, s5, s6, s7 = add(s4, g, 4), add(s5, g, 5), add(s6, g, 6), add(s7, g, 7)
    return s0, s1, s2, s3, s4, s5, s6, s7
