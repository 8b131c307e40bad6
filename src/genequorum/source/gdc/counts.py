"""Parse STAR and HTSeq count files, and stack them into one matrix."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from genequorum.errors import InputError
from genequorum.source.packing import unreadable

STAR_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?:#.*\n)*(?=gene_id\t)")
TEXT_COLUMNS = ["gene_id", "gene_name", "gene_type"]
# Tallies of unassigned reads, and the empty Y copies of pseudoautosomal genes.
NOT_GENES = r"^N_|^__|_PAR_Y$"


def parse_counts(text: bytes, with_names: bool) -> pa.Table:
    """`gene_id` and `unstranded`, the column that the GDC uses for every library."""
    header = STAR_HEADER.match(text)
    wanted = TEXT_COLUMNS if header and with_names else TEXT_COLUMNS[:1]
    types = {**dict.fromkeys(wanted, pa.string()), "unstranded": pa.uint32()}
    return csv.read_csv(
        pa.py_buffer(text)[header.end() if header else 0 :],
        csv.ReadOptions(
            column_names=[] if header else ["gene_id", "unstranded"], use_threads=False
        ),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
    )


def assemble(files: Iterable[tuple[str, str, bytes]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Counts and genes from each file's column name, place and text."""
    columns: dict[str, np.ndarray] = {}
    first, first_place = None, ""
    for column, place, text in files:
        try:
            table = parse_counts(text, with_names=first is None)
        except (ValueError, pa.ArrowException) as error:
            raise unreadable(place, error) from None
        if first is None:
            first, first_place = table, place
        if not table["gene_id"].equals(first["gene_id"]):
            raise InputError(
                f"{place} ({len(table):,} rows) and {first_place} ({len(first):,} rows) list "
                "different genes. One is cut off, or from another release: download it again."
            )
        columns[column] = table["unstranded"].to_numpy()
    if first is None:
        return pd.DataFrame(), pd.DataFrame()
    genes = first.to_pandas().reindex(columns=TEXT_COLUMNS, fill_value="").set_index("gene_id")
    genes = genes.rename(columns={"gene_name": "symbol"}).rename_axis(None)
    kept = ~genes.index.str.contains(NOT_GENES)
    if not kept.any() or genes.index.has_duplicates:
        raise InputError(f"{first_place} does not list each gene once. Download it again.")
    order = sorted(columns)
    matrix = np.empty((len(order), kept.sum()))
    for row, column in zip(matrix, order, strict=True):
        row[:] = columns.pop(column)[kept]
    counts = pd.DataFrame(matrix.T, index=genes.index[kept], columns=order, copy=False)
    return counts, genes[kept]
