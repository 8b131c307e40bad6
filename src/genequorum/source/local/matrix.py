"""An expression table with a gene in each row."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, listed, name_key, plain_column, require_name
from genequorum.source.dataset import Dataset
from genequorum.source.local.gene_ids import one_row_per_gene, refuse_dates
from genequorum.source.local.grid import Grid
from genequorum.source.local.numbers import cell_kinds, read_numbers, text_columns
from genequorum.source.local.sample_ids import SampleTable, refuse_repeated_samples

NUMERIC_ANNOTATION = re.compile(
    r"chr|chrom|chromosome|start|end|stop|strand|(gene|effective)?.?length|width|entrez.*|total|sum",
    re.IGNORECASE,
)
NOT_IN_SAMPLE_TABLE = "has expression values, but is not in the sample table"


def read_matrix(grid: Grid, table: SampleTable | None, described: Sequence[str] = ()) -> Dataset:
    """Samples are described by `table`, by the rows named in `described`, or not at all."""
    refuse_short_line(grid)
    header, is_text = grid.row(0), text_columns(grid)
    id_column = gene_column(grid, header, is_text)
    annotation = [at for at, name in enumerate(header) if at != id_column and is_annotation(name)]
    offered = sorted(set(range(id_column == 1, grid.width)) - {id_column, *annotation})
    numeric = [at for at in offered if not is_text[at]]
    ids, rows = grid.column(id_column), np.arange(1, grid.height)
    if table:
        names = [header[at] for at in offered]
        pairing = table.pair_with(names, grid.path, len(numeric))
        if header[id_column] in pairing.dropped and not is_text[id_column]:
            raise InputError(
                f"{grid.path} starts with the sample {header[id_column]!r}. Put the gene ids in "
                "its first column."
            )
        columns, samples = [offered[at] for at in pairing.positions], pairing.samples
        unlisted = (header[at] or f"column {at + 1}" for at in sorted(set(numeric) - set(columns)))
        dropped = pairing.dropped | dict.fromkeys(unlisted, NOT_IN_SAMPLE_TABLE)
    elif not numeric:
        raise InputError(f"{grid.path} has no column of numbers. Is it the expression table?")
    else:
        columns, dropped = numeric, {}
        names = [header[at] or f"column {at + 1}" for at in columns]
        if lacks_header(grid, columns, header[id_column]):
            names = [f"column {at + 1}" for at in columns] if columns[1:] else [file_stem(grid)]
            ids, rows = [header[id_column], *ids], np.arange(grid.height)
        refuse_repeated_samples(names, grid.path)
        samples = pd.DataFrame(index=pd.Index(names))
    plain = [name for name in ids[:20] if described and is_plain(name, "patient", "batch")]
    for wanted in {name_key(name): name for name in [*plain, *described]}.values():
        at = ids.index(require_name(wanted, ids, f"{grid.path} has no row {wanted!r}."))
        samples[wanted] = grid.text([rows[at]], columns)
        ids, rows = ids[:at] + ids[at + 1 :], np.delete(rows, at)
    refuse_dates(ids, lambda at: grid.place(rows[at], id_column))
    notes: list[str] = []
    numbers = read_numbers(grid, rows, columns)
    values = pd.DataFrame(numbers, index=ids, columns=samples.index, copy=False)
    values = one_row_per_gene(values, notes)
    if skipped := [header[at] for at in offered if is_text[at] and at not in set(columns)]:
        notes.append(f"Columns of text in {grid.path.name} are not samples: {listed(skipped)}.")
    genes = pd.DataFrame({"symbol": "", "gene_type": ""}, index=ids)
    for role in genes.columns:
        if name := plain_column((header[at] for at in annotation), role):
            genes[role] = grid.text(rows, [header.index(name)])
    genes = genes[~genes.index.duplicated()].loc[values.index]
    return Dataset(values, samples, genes, dropped, notes)


def is_annotation(name: str) -> bool:
    return is_plain(name, "gene", "symbol", "gene_type") or bool(NUMERIC_ANNOTATION.fullmatch(name))


def gene_column(grid: Grid, header: list[str], is_text: np.ndarray) -> int:
    """The first column, unless that is empty, only numbers the rows or is a sample's."""
    if is_text[0] or is_plain(header[0], "gene", "symbol") or not is_text.any():
        return 0
    if is_text[1] and (numbers_rows(grid, 0, 1) or not any(grid.column(0))):
        return 1
    return grid.width - 1 if header[0] and is_text[-1] and not is_annotation(header[0]) else 0


def numbers_rows(grid: Grid, column: int, start: int) -> bool:
    """Whether a column counts up from 0 or 1, as R and pandas write row numbers."""
    cells = grid.column(column, start)
    return any(cells == [str(n) for n in range(one, one + len(cells))] for one in (0, 1))


def lacks_header(grid: Grid, columns: Sequence[int], corner: str) -> bool:
    """Whether the first row is a gene's already, as HTSeq writes it."""
    number, _ = cell_kinds(grid, [0])
    names_column = not corner or is_plain(corner, "gene", "symbol", "sample") or corner == "Name"
    return bool(number[0, columns].all()) and not names_column


def file_stem(grid: Grid) -> str:
    endings = r"([._-](gz|txt|tsv|csv|tab|out|htseq|featurecounts|counts?))+$"
    return re.sub(endings, "", grid.path.name, flags=re.IGNORECASE)


def refuse_short_line(grid: Grid) -> None:
    if grid.short_line:
        raise InputError(
            f"{grid.path}, line {grid.short_line} has fewer than the table's {grid.width:,} "
            "cells. If the file was cut short, copy it again; otherwise complete or delete "
            "the line."
        )
