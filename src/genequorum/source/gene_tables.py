"""Gene tables as GENCODE, NCBI, BioMart and GEO write them, matched to a dataset's ids."""

import re
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, letters
from genequorum.source.geo.soft import platform_table
from genequorum.source.identifiers import bare
from genequorum.source.tables import read_text_table

SEVERAL = " /// "

# Column names in lower case, letters and digits only, best first.
SYMBOLS = [
    *["symbol", "genesymbol", "hgncsymbol", "mgisymbol", "approvedsymbol", "externalgenename"],
    *["genesymbols", "ilmngene", "genename", "geneassignment", "name", "gene"],
]
TYPES = ["genetype", "genebiotype", "biotype", "typeofgene"]
ID = re.compile(r"id$|ensembl|entrez|probe|^gene$")


class NoSymbolsError(InputError):
    """A gene table says nothing about its ids."""


def read_gene_table(path: Path) -> pd.DataFrame:
    """The table's id columns, its first column first, then `symbol` and `gene_type`."""
    table = platform_table(path)
    if table is None:
        table = read_text_table(path)
    found = ", ".join(map(str, table.columns[:12]))
    table = table.set_axis([letters(str(c)) for c in table], axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    if table.empty:
        raise InputError(f"{path} lists no genes. Give a table of gene ids and symbols.")
    if "dbxrefs" in table:
        table = _from_gene_info(table)
    first = table.columns[0]
    symbol = next((c for c in SYMBOLS if c in table and (c != first or c != "gene")), None)
    gene_type = next((c for c in TYPES if c in table), None)
    if not symbol and not gene_type:
        raise NoSymbolsError(
            f"{path} has no column of gene symbols (it has: {found}). Name that column `symbol`."
        )
    genes = table[[c for c in table if c != symbol and (c == first or ID.search(c))]].copy()
    genes["symbol"] = (
        table[symbol].map(lambda cell: _symbols(cell, symbol == "geneassignment")) if symbol else ""
    )
    types = (
        table[gene_type].mask(table[gene_type].str.lower().isin(UNKNOWN), "") if gene_type else ""
    )
    genes["gene_type"] = types
    coding = genes["gene_type"].str.fullmatch(r"(gene with )?protein.(coding|product)", case=False)
    genes.loc[coding, "gene_type"] = "protein_coding"
    return genes


def _from_gene_info(table: pd.DataFrame) -> pd.DataFrame:
    """NCBI's `gene_info`, with a row for each Ensembl id that a gene lists."""
    # NCBI's own symbols differ from the official ones for mitochondrial genes: ND1 for MT-ND1.
    official = table.get("symbolfromnomenclatureauthority", table["symbol"])
    genes = table.assign(
        symbol=official.mask(official == "-", table["symbol"]),
        ensembl=table["dbxrefs"].str.findall(r"Ensembl:(\w+)"),
    )
    kept = genes.filter(["geneid", "ensembl", "symbol", "typeofgene"])
    return kept.explode("ensembl", ignore_index=True).fillna("")


def _symbols(cell: str, is_assignment: bool) -> str:
    """A probe can match several genes. Affymetrix writes each as `accession // symbol // ...`."""
    parts = cell.split("///")
    if is_assignment:
        parts = [part.split("//")[1] for part in parts if "//" in part]
    named = dict.fromkeys(part.strip() for part in parts)
    return SEVERAL.join(name for name in named if name.lower() not in UNKNOWN)


def look_up(ids: pd.Index, table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """`symbol`, `gene_type` and `found` for each id, and the column that matched most ids."""
    keys = bare(ids)
    columns = {name: bare(table[name]) for name in table.columns.drop("gene_type")}
    best = max(columns, key=lambda name: keys.isin(columns[name]).sum())
    rows = table[["symbol", "gene_type"]].set_axis(columns[best])
    # Where an id repeats, its protein-coding row speaks for it.
    rows = rows.sort_values("gene_type", key=lambda types: types != "protein_coding", kind="stable")
    rows = rows[~rows.index.duplicated()]
    genes = rows.reindex(keys, fill_value="").set_axis(ids)
    return genes.assign(found=keys.isin(rows.index)), best
