"""Gene filters. None of them reads labels."""

import numpy as np
import pandas as pd

from genequorum.blocks import by_rows

MIN_COUNT = 10
MIN_TOTAL = 15


def coding_genes(genes: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """A mask that drops only genes known to be of another type."""
    types = genes["gene_type"].str.casefold().str.replace(r"[- ]", "_", regex=True).to_numpy()
    coding, unknown = types == "protein_coding", types == ""
    if unknown.all():
        return unknown
    if not coding.any():
        notes.append("No gene is marked protein-coding, so genes of every type were kept.")
        return ~coding
    if unknown.any():
        notes.append(f"{unknown.sum():,} genes of unknown type were kept with the coding genes.")
    return coding | unknown


def samples_needed(samples: int, min_samples: int) -> int:
    return min(min_samples, max(2, samples // 4))


def expressed_genes(counts: np.ndarray, sizes: np.ndarray, depth: float, needed: int) -> np.ndarray:
    """edgeR's filterByExpr for a group of `needed` samples, at a typical library size `depth`."""
    least = MIN_COUNT * sizes / depth * (1 - 1e-14)
    return by_rows(
        lambda own: ((own >= least).sum(axis=1) >= needed) & (np.nansum(own, axis=1) >= MIN_TOTAL),
        counts,
    )


def varying_genes(values: np.ndarray, needed: int) -> np.ndarray:
    """Genes that differ between samples, if only by being absent from `needed` of them."""
    differs = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    gaps = by_rows(lambda own: np.isnan(own).sum(axis=1), values)
    return differs | ((gaps >= needed) & (gaps < values.shape[1]))
