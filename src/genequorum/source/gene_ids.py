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
    genes, named = list(zip(ids, symbols, strict=True)), dict(enumerate(other_symbols))
    # Entrez and each array number their genes in their own way, which only the symbols can show.
    agreeing = [
        gene_key(symbol) == gene_key(other)
        for gene, symbol in genes
        if gene.isdecimal() and symbol not in ("", gene)
        if (other := named.get(exact.get(gene, -1), "")) not in ("", gene)
    ]
    if sum(agreeing) < len(agreeing) / 2:
        exact = {name: row for name, row in exact.items() if not name.isdecimal()}
    loose: dict[str, int] = {}
    for row, name in [*((row, name) for name, row in exact.items()), *named.items()]:
        if name:
            loose.setdefault(gene_key(name), row)
    rows = [
        exact.get(gene, loose.get(gene_key(gene), loose.get(gene_key(symbol), -1)))
        for gene, symbol in genes
    ]
    return np.array(rows, dtype=np.int64)
