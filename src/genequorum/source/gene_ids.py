"""Find the same gene in two tables, across Ensembl versions and symbols."""

import re
from collections.abc import Iterable

import numpy as np

VERSIONED = re.compile(r"^(ENS[A-Z]*\d+|[NX][MR]_\d+)\.\d+")


def gene_key(name: str) -> str:
    """An id as it is compared: in upper case, without an Ensembl or RefSeq version."""
    return VERSIONED.sub(r"\1", name.strip().upper())


def locate_genes(
    ids: Iterable[str],
    symbols: Iterable[str],
    other_ids: Iterable[str],
    other_symbols: Iterable[str],
) -> np.ndarray:
    """Each gene's row in the other table, or -1. An id outranks a symbol."""
    exact = {name: row for row, name in enumerate(other_ids)}
    loose: dict[str, int] = {}
    for row, name in [*((row, name) for name, row in exact.items()), *enumerate(other_symbols)]:
        if name:
            loose.setdefault(gene_key(name), row)
    rows = [
        exact.get(gene, loose.get(gene_key(gene), loose.get(gene_key(symbol), -1)))
        for gene, symbol in zip(ids, symbols, strict=True)
    ]
    return np.array(rows, dtype=np.int64)
