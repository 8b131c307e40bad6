"""Rank genes by how many others they correlate with, a block of the matrix at a time."""

from dataclasses import dataclass

import numpy as np

from genequorum.splits.scaling import unit_rows

STRONG = 0.8
CUTS = (-0.8, -0.5, 0.5, 0.8)
BLOCK = 1024


@dataclass(frozen=True)
class Correlations:
    partners: np.ndarray
    """For each gene, the others that it correlates with beyond 0.8, either way."""
    shares: dict[float, float]
    """The share of gene pairs beyond each cut."""

    def top(self, size: int) -> np.ndarray:
        return np.argsort(-self.partners, kind="stable")[:size]


def count_correlations(values: np.ndarray) -> Correlations:
    unit = unit_rows(values)
    partners, beyond = np.zeros(len(unit), dtype=np.int64), np.zeros(len(CUTS))
    for top in range(0, len(unit), BLOCK):
        for left in range(top, len(unit), BLOCK):
            block = unit[top : top + BLOCK] @ unit[left : left + BLOCK].T
            block = np.triu(block, 1) if left == top else block
            rows, columns = np.nonzero(np.abs(block) > min(np.abs(CUTS)))
            found = block[rows, columns]
            beyond += [(found * np.sign(cut) > abs(cut)).sum() for cut in CUTS]
            strong = np.abs(found) > STRONG
            np.add.at(partners, np.concatenate([top + rows[strong], left + columns[strong]]), 1)
    pairs = max(len(unit) * (len(unit) - 1) / 2, 1)
    return Correlations(partners, dict(zip(CUTS, (beyond / pairs).tolist(), strict=True)))
