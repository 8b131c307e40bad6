"""Squared Euclidean distances between all samples. One matrix serves every fold."""

import numpy as np
from numba import njit

from genequorum.search.fitness.additive import FEW_GENES, Additive
from genequorum.search.fitness.lanes import WIDTH, aligned_zeros, load, padded, spread, store

BLOCK = 64  # genes at a time, so that their values stay in the processor's cache


class DistanceBased(Additive):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        genes, samples = self.values.shape
        self.length = padded(samples)
        self._padded = aligned_zeros(genes, self.length)
        self._padded[:, :samples] = self.values
        self._block = aligned_zeros(self.length // WIDTH, BLOCK, WIDTH)

    def _zeros(self) -> np.ndarray:
        return aligned_zeros(self.length, self.length)

    def _update(self, total: np.ndarray, added: np.ndarray, removed: np.ndarray) -> None:
        # For a few genes it is quicker to compute both triangles than to copy one to the other.
        half = len(added) + len(removed) > FEW_GENES
        for genes, sign in (added, 1.0), (removed, -1.0):
            if len(genes):
                _add(total, self._padded, len(self.labels), genes, sign, half, self._block)
        if half:
            _mirror(total, len(self.labels))


@njit(cache=True, error_model="numpy")
def _add(
    total: np.ndarray,
    values: np.ndarray,
    samples: int,
    genes: np.ndarray,
    sign: float,
    half: bool,
    block: np.ndarray,
) -> None:
    for start in range(0, len(genes), BLOCK):
        count = min(BLOCK, len(genes) - start)
        for g in range(count):
            for strip in range(len(block)):
                store(block, (strip, g, 0), load(values, (genes[start + g], strip * WIDTH)))
        # Eight samples against a strip of WIDTH: enough independent sums to fill the pipeline.
        for row in range(0, samples, 8):
            own, lane = row // WIDTH, row % WIDTH
            for strip in range(own if half else 0, len(block)):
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
                    cell = (row + offset, strip * WIDTH)
                    store(total, cell, load(total, cell) + spread(sign) * sums[offset])


@njit(cache=True)
def _mirror(total: np.ndarray, samples: int) -> None:
    for start in range(0, samples, WIDTH):
        for row in range(start + WIDTH, samples):
            for lane in range(WIDTH):
                total[row, start + lane] = total[start + lane, row]
