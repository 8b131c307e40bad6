"""Give each row of a dataset its gene symbol and type, and keep one probe for each gene."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.source import identifiers as ids
from genequorum.source.dataset import Dataset
from genequorum.source.gene_tables import look_up, read_gene_table
from genequorum.study.remote import Services

GENE_COLUMN = re.compile("gene|symbol|entrez")
WITH_ENTREZ_ID = r"^([^?|]+)\|\d+$"
"""As in TP53|7157, which Firehose writes."""


def annotate(
    dataset: Dataset, gene_table: Path | None, services: Services, collapse: bool = True
) -> Dataset:
    """Fill `symbol` and `gene_type`. No row is dropped for being unknown.

    The cache is used only where the study asks for it, so that results never depend on what
    another study happened to download.
    """
    rows = dataset.values.index
    kind = dataset.provenance.get("id_kind") or ids.kind_of(rows)
    unnamed = not dataset.genes["symbol"].ne("").any()
    if gene_table:
        dataset, column = name_genes(dataset, read_gene_table(gene_table), str(gene_table), kind)
        # Numbers and free text are probes, unless the table's header says otherwise.
        if kind in (ids.NAMES, ids.NUMBERS, ids.ENTREZ) and not GENE_COLUMN.search(column):
            kind = ids.PROBES
    elif unnamed and services.annotation and kind in (ids.HUMAN, ids.ENTREZ):
        from genequorum.source.libraries import human_genes

        dataset, _ = name_genes(dataset, human_genes(services), "NCBI's human genes", kind)
    elif unnamed and kind not in (ids.NAMES, ids.NUMBERS):
        dataset = replace(dataset, notes=[*dataset.notes, _advice(kind, dataset)])
    if kind == ids.NAMES:
        names = rows.to_series().str.replace(WITH_ENTREZ_ID, r"\1", regex=True)
        symbols = dataset.genes["symbol"].mask(lambda known: known == "", names)
        dataset = replace(dataset, genes=dataset.genes.assign(symbol=symbols))
    if kind != ids.PROBES:
        return dataset
    return one_probe_per_gene(dataset) if collapse else best_probes_first(dataset)


def name_genes(
    dataset: Dataset, table: pd.DataFrame, origin: str, kind: str
) -> tuple[Dataset, str]:
    """The dataset with the table's symbols and types, and the column that its ids matched."""
    rows = dataset.values.index
    genes, column = look_up(rows, table)
    found = genes.pop("found")
    if not found.any():
        raise InputError(
            f"None of the expression table's {kind} (such as {rows[0]}) is in {origin}, whose ids "
            f"look like {table.iloc[0, 0]}. Give a gene table for the same species and kind of id."
        )
    note = (
        f"{found.sum():,} of {len(rows):,} {kind} ({found.mean():.1%}) are in {Path(origin).name}."
    )
    if not found.all():
        note += f" The others, such as {rows[~found][0]}, are kept without annotation."
    genes = dataset.genes.assign(**genes.mask(genes == "", dataset.genes[genes.columns]))
    return replace(dataset, genes=genes, notes=[*dataset.notes, note]), column


def _advice(kind: str, dataset: Dataset) -> str:
    remedy = "give a gene table with ids and symbols (`genes`, or --genes)"
    if kind == ids.TRANSCRIPTS:
        remedy += ", or add them up to genes with a transcript-to-gene table (--transcripts)"
    elif kind in (ids.HUMAN, ids.ENTREZ) or "geo" in dataset.provenance:
        remedy += ", or set `services: {annotation: true}` to download one"
    return (
        f"Rows are {kind} without symbols, so none is filtered by gene type. "
        f"To name them, {remedy}."
    )


def spare_probes(dataset: Dataset) -> pd.Index:
    """All but a gene's probe with the highest mean, which reads no label. None is unnamed."""
    means = dataset.values.mean(axis=1).sort_index()
    symbols = dataset.genes["symbol"][means.sort_values(ascending=False, kind="stable").index]
    return symbols.index[symbols.duplicated() & (symbols != "")]


def best_probes_first(dataset: Dataset) -> Dataset:
    """A model then finds its own probe by id, and failing that, the gene's best by symbol."""
    order = dataset.values.index.isin(spare_probes(dataset)).argsort(kind="stable")
    return replace(dataset, values=dataset.values.iloc[order], genes=dataset.genes.iloc[order])


def one_probe_per_gene(dataset: Dataset) -> Dataset:
    spare, count = spare_probes(dataset), len(dataset.values)
    if spare.empty:
        return dataset
    note = (
        f"Where several probes measure one gene, the one with the highest mean is kept: "
        f"{count - len(spare):,} of {count:,} probes remain."
    )
    return replace(
        dataset,
        values=dataset.values.drop(index=spare),
        genes=dataset.genes.drop(index=spare),
        notes=[*dataset.notes, note],
    )
