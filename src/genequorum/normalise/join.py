"""Normalise each of several cohorts by itself, and keep the genes that all of them measure."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.normalise.filters import coding_genes
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.normalise.run import Normalised, normalise
from genequorum.normalise.tmm import log_cpm
from genequorum.source.identifiers import bare
from genequorum.study.data import NormaliseSettings


def by_symbol(parts: Mapping[str, Cohort]) -> dict[str, pd.DataFrame]:
    """Each cohort's `row`, `symbol` and `gene_type`, indexed by what genes are matched on."""
    every = pd.concat(part.genes for part in parts.values())
    # A cohort without symbols borrows those that another gives to the same Ensembl ids.
    named = (
        every["symbol"].set_axis(bare(every.index)).filter(regex="^ENS").loc[lambda own: own != ""]
    )
    borrowed, tables = named[~named.index.duplicated()], {}
    for name, part in parts.items():
        genes = part.genes[["symbol", "gene_type"]].assign(row=range(len(part.genes)))
        for other in (borrowed.reindex(bare(genes.index), fill_value=""), genes.index):
            genes["symbol"] = genes["symbol"].where(genes["symbol"] != "", other.to_numpy())
        highest_first = np.argsort(-np.nansum(part.values, axis=1, dtype=float), kind="stable")
        genes = genes.set_axis(bare(genes["symbol"])).iloc[highest_first]
        tables[name] = genes[~genes.index.duplicated()]
    return tables


def unfiltered(part: Cohort, own: Normalised, rows: np.ndarray) -> np.ndarray:
    """With no gene left out: a cohort that is held out must not choose the candidates."""
    if own.frozen.scale != "counts":
        return own.frozen.apply(part.values[rows])
    sizes = (own.samples["library_size"] * own.samples["factor"]).to_numpy()
    values = log_cpm(part.values[rows], sizes, sizes.mean())
    kept = pd.Index(own.genes["gene"]).get_indexer(part.genes.index[rows])
    values[kept >= 0] = own.matrix[kept[kept >= 0]]  # which may have been thinned
    return values


def normalise_all(cohort: Cohort, settings: Mapping[str, NormaliseSettings]) -> Normalised:
    """`settings` are by the names in the study file."""
    if not cohort.parts:
        return normalise(cohort, next(iter(settings.values())))
    tables = by_symbol(cohort.parts)
    common = reduce(pd.Index.intersection, (own.index for own in tables.values())).sort_values()
    if len(common) < 2:
        examples = "; ".join(
            f"{name} has {listed(own['symbol'], 2)}" for name, own in tables.items()
        )
        raise InputError(
            f"The cohorts share {len(common)} gene(s): {examples}. Genes are matched by symbol, so "
            "give each source without symbols a gene table (`genes`)."
        )
    types = pd.concat([own["gene_type"].loc[common] for own in tables.values()], axis=1).max(axis=1)
    genes = next(iter(tables.values())).loc[common].assign(gene_type=types)
    notes: list[str] = []
    if all(own.protein_coding for own in settings.values()):
        genes = genes[coding_genes(genes, notes)]
    blocks, rows, samples, records = [], [], [], {}
    for name, part in cohort.parts.items():
        try:
            own = normalise(part, settings[part.provenance["entry"]])
        except InputError as error:
            raise InputError(f"Cohort {name!r}: {error}") from None
        rows.append(tables[name]["row"].loc[genes.index].to_numpy())
        blocks.append(unfiltered(part, own, rows[-1]))
        samples.append(own.samples)
        records[name] = own.summary
        notes += [f"{name}: {note}" for note in own.summary["notes"]]
    scales = {own["scale"] for own in records.values()}
    summary: dict[str, Any] = {
        "scale": scales.pop() if len(scales) == 1 else "as_is",
        "logged": all(own["logged"] for own in records.values()),
        "genes_kept": len(genes),
        "versions": {key: v for own in records.values() for key, v in own["versions"].items()},
        "notes": notes,
        "cohorts": records,
    }
    genes = genes.assign(gene=genes["symbol"]).reset_index(drop=True)
    table, names = pd.concat(samples).set_axis(cohort.samples.index), genes["gene"].tolist()
    frozen = FrozenNormalisation(summary["scale"], names, own.frozen.offset)
    if frozen.scale == "counts":
        parts = zip(cohort.each(), rows, strict=True)
        counts = np.nan_to_num(np.hstack([part.values[own] for part, own in parts]), copy=False)
        sizes = (table["library_size"] * table["factor"]).to_numpy()
        frozen = frozen.from_counts(names, counts, sizes / counts.sum(axis=0).clip(1), None)
    matrix = np.hstack(blocks, dtype=np.float32)
    return Normalised(matrix, genes[["gene", "symbol", "gene_type"]], table, summary, frozen)
