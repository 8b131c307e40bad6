"""The genes that a panel may use, those that it must use, and those of published signatures."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source.gene_ids import locate_genes
from genequorum.source.gene_lists import read_gene_list
from genequorum.study.genes import Genes, Signature, is_file

Missing = dict[str, list[str]]
"""For each list, the names that match no gene."""


class Found(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray | None
    """None for a signature that is to be refitted."""


def names_in(entries: Sequence[str]) -> list[str]:
    return [
        name for own in entries for name in (read_gene_list(own).index if is_file(own) else [own])
    ]


def locate(names: Sequence[str], genes: pd.DataFrame, setting: str, missing: Missing) -> np.ndarray:
    """Each name's row, or -1."""
    rows = locate_genes(names, names, genes["gene"], genes["symbol"])
    if unknown := [name for name, row in zip(names, rows, strict=True) if row < 0]:
        missing[setting] = list(dict.fromkeys(unknown))
    return rows


def named_genes(settings: Genes, key: str, genes: pd.DataFrame, missing: Missing) -> np.ndarray:
    """A mask with every probe of the genes in a list, or for `include` one probe of each."""
    entries, setting = getattr(settings, key), f"genes.{key}"
    names = names_in(entries)
    named = np.isin(np.arange(len(genes)), locate(names, genes, setting, missing))
    typed = [name for name in missing.get(setting, []) if name in entries and key != "candidates"]
    if typed or (names and key != "exclude" and not named.any()):
        raise InputError(
            f"{setting} names {', '.join(typed) or listed(names)}, which the cohort lacks or the "
            "expression filter removed. Check the spelling, or take it off the list."
        )
    if key == "include":
        return named
    return named | (locate_genes(genes["gene"], genes["symbol"], names, names) >= 0)


def candidate_genes(
    genes: pd.DataFrame,
    settings: Genes,
    external: Sequence[pd.DataFrame],
    missing: Missing | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a panel may use, and the places among those that it must use."""
    missing, allowed = {} if missing is None else missing, np.ones(len(genes), dtype=bool)
    for measured in external:
        found = locate_genes(genes["gene"], genes["symbol"], measured.index, measured["symbol"])
        allowed &= found >= 0
    if settings.candidates:
        allowed &= named_genes(settings, "candidates", genes, missing)
    if settings.exclude:
        allowed &= ~named_genes(settings, "exclude", genes, missing)
    forced = (
        named_genes(settings, "include", genes, missing) if settings.include else allowed & False
    )
    if not len(rows := np.flatnonzero(allowed | forced)):
        raise InputError("The lists under `genes` leave no gene. Loosen them.")
    return rows, np.flatnonzero(forced[rows])


def find_signature(name: str, signature: Signature, genes: pd.DataFrame, missing: Missing) -> Found:
    """With directions, the weights give the mean of the rising genes less that of the falling."""
    parts = [
        read_gene_list(own) if is_file(own) else pd.DataFrame(index=[own])
        for own in signature.genes
    ]
    parts += [
        pd.DataFrame({"direction": sign}, names_in(side))
        for side, sign in ((signature.up, 1), (signature.down, -1))
        if side
    ]
    table = pd.concat(parts)
    if table.shape[1] > 1 or table.isna().any(axis=None):
        raise InputError(
            f"The signature `{name}` mixes genes with and without weights. Give it one file."
        )
    table["row"] = locate(table.index.tolist(), genes, f"signature {name}", missing)
    found = table[table["row"] >= 0].drop_duplicates("row")
    if found.empty:
        raise InputError(
            f"None of the genes of the signature `{name}` ({listed(table.index)}) is among those "
            f"that passed the filter, which look like {listed(genes['symbol'], 2)}."
        )
    if "direction" in found:
        found["weight"] = found["direction"] / found.groupby("direction")["row"].transform("size")
    return Found(
        found["row"].to_numpy(), found["weight"].to_numpy(float) if "weight" in found else None
    )


def find_signatures(
    signatures: Mapping[str, Signature], genes: pd.DataFrame, missing: Missing | None = None
) -> dict[str, Found]:
    missing = {} if missing is None else missing
    return {name: find_signature(name, own, genes, missing) for name, own in signatures.items()}
