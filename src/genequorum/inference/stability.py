"""Would the same genes be chosen again, and what could stand in for them?"""

from collections.abc import Sequence

import numpy as np

from genequorum.splits.scaling import unit_rows

SUBSTITUTES = 3
SUBSTITUTE_CORRELATION = 0.6


def selection_frequency(sets: Sequence[np.ndarray], n_genes: int) -> np.ndarray:
    return np.bincount(np.concatenate(sets), minlength=n_genes) / len(sets)


def nogueira(sets: Sequence[np.ndarray], n_genes: int) -> float:
    """1 for identical sets, about 0 for random ones; NaN if nothing or everything is chosen."""
    frequency = selection_frequency(sets, n_genes)
    chance = frequency.mean()
    if len(sets) < 2 or chance in (0, 1):
        return np.nan
    variance = (frequency * (1 - frequency)).mean() * len(sets) / (len(sets) - 1)
    return float(1 - variance / (chance * (1 - chance)))


def substitutes(values: np.ndarray, panel: np.ndarray, symbols: np.ndarray) -> list[str]:
    """For each panel gene, the genes outside the panel that follow it most closely."""
    unit = unit_rows(values)
    found = []
    for start in range(0, len(panel), 256):
        block = unit[panel[start : start + 256]] @ unit.T
        block[:, panel] = 0
        for own in block:
            close = np.flatnonzero(np.abs(own) >= SUBSTITUTE_CORRELATION)
            closest = close[np.argsort(-np.abs(own[close]), kind="stable")][:SUBSTITUTES]
            found.append("; ".join(f"{symbols[gene]} ({own[gene]:.2f})" for gene in closest))
    return found
