"""An expression table with a gene in each row."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, listed, look_up, name_key, plain_column, require_name
from genequorum.source.dataset import Dataset
from genequorum.source.local.clinical import clinical_features
from genequorum.source.local.gene_ids import gene_column, one_row_per_gene
from genequorum.source.local.grid import Grid
from genequorum.source.local.numbers import cell_kinds, read_numbers, text_columns
from genequorum.source.local.sample_ids import NOT_IN_SAMPLE_TABLE, SampleTable, refuse_repeats
from genequorum.source.sample_files import sample_name

ANNOTATION = ("gene", "symbol", "gene_type", "name", "position", "annotation")


def read_matrix(
    grid: Grid,
    table: SampleTable | None,
    described: Sequence[str] = (),
    asked: Collection[str] = (),
    replicates: bool = False,
) -> Dataset:
    """Samples are described by `table`, by the rows named in `described`, or not at all."""
    header, is_text = grid.header, text_columns(grid)
    id_column = gene_column(grid, is_text)
    annotation = [at for at, name in enumerate(header) if is_plain(name, *ANNOTATION)]
    # What stands before the ids is no sample, unless the ids come last.
    first = id_column if id_column < grid.width - 1 else 0
    offered = sorted(set(range(first, grid.width)) - {id_column, *annotation})
    numeric = [at for at in offered if not is_text[at]]
    ids, rows = grid.column(id_column), np.arange(1, grid.height)
    names = [name or f"column {at}" for at, name in enumerate(header, 1)]
    dropped, notes = {}, []
    stems = {re.sub(r"\d", "", header[at]) for at in numeric} - {"", "."}
    like_samples = re.sub(r"\d", "", header[id_column]) in stems
    if len(set(ids)) <= len(ids) / 2 and plain_column((header[at] for at in offered), "sample"):
        raise InputError(
            f"{grid.path} has a row for each gene and sample. Call its columns `sample`, `gene` "
            "and `value`, or pivot it, so that each gene has one row and each sample one column."
        )
    if table:
        pairing = table.pair_with([header[at] for at in offered], grid.path, len(numeric))
        columns, samples = [offered[at] for at in pairing.positions], pairing.samples
        unlisted = (names[at] for at in sorted(set(numeric) - set(columns)))
        dropped = pairing.dropped | dict.fromkeys(unlisted, NOT_IN_SAMPLE_TABLE)
    elif not numeric:
        raise InputError(f"{grid.path} has no column of numbers. Is it the expression table?")
    else:
        columns = [at for at in offered if not is_text[at] or is_sample(grid, at, numeric)]
        if lacks_header(grid, numeric, header[id_column]):
            columns, ids, rows = numeric, [header[id_column], *ids], np.arange(grid.height)
            own = sample_name(grid.path)
            names = [f"column {at + 1}" if columns[1:] else own for at in range(grid.width)]
        refuse_repeats([] if replicates else [names[at] for at in columns], grid.path)
        samples = pd.DataFrame(index=pd.Index([names[at] for at in columns]))
    if not is_text[id_column] and (like_samples or header[id_column] in dropped):
        raise InputError(
            f"{grid.path} starts with the sample {header[id_column]!r}. Put the gene ids in its "
            "first column."
        )
    if skipped := [names[at] for at in sorted(set(offered) - set(columns) - set(numeric))]:
        notes.append(f"Columns of text in {grid.path.name} are not samples: {listed(skipped)}.")

    ends = ids[:20] + ids[20:][-20:]
    plain = [name for name in ends if described and is_plain(name, "patient", "batch")]
    if described:
        worded = np.flatnonzero(cell_kinds(grid, rows, columns[:10])[1].mean(axis=1) > 0.5)
        plain += [ids[at] for at in worded]
        notes += [f"Rows of text are not features: {listed(plain, 10)}."] if worded[1:].size else []
    for wanted in {name_key(name): name for name in [*plain, *described]}.values():
        at = ids.index(require_name(wanted, ids, f"{grid.path} has no row {wanted!r}."))
        samples[wanted] = grid.text([rows[at]], columns)
        ids, rows = ids[:at] + ids[at + 1 :], np.delete(rows, at)
    readable = columns if table else numeric
    values = pd.DataFrame(read_numbers(grid, rows, readable), ids, readable, copy=False)
    if blank := [names[at] for at in sorted(set(columns) - set(readable))]:
        notes.append(f"These samples hold text in place of values: {listed(blank, 10)}.")
        values = values.reindex(columns=columns)
    values.columns = samples.index
    if described and (clinical := clinical_features(ids, values.to_numpy())) is not None:
        clinical[clinical] = [not look_up(name, asked) for name in values.index[clinical]]
        if clinical.any():
            notes.append(f"These rows are not features: {listed(values.index[clinical], 10)}.")
            values = values[~clinical]
    genes = pd.DataFrame(index=ids)
    for role in ("symbol", "gene_type"):
        if name := plain_column((header[at] for at in annotation if at != id_column), role):
            genes[role] = grid.text(rows, [header.index(name)])
    values = one_row_per_gene(values, grid.path, notes)
    return Dataset.from_file(values, samples, genes, dropped=dropped, notes=notes)


def is_sample(grid: Grid, column: int, numeric: list[int]) -> bool:
    """Whether a column of text is a sample that failed, rather than a description of each gene."""
    name = grid.header[column]
    among_samples = numeric[0] < column < numeric[-1] or re.search(r"\d", name)
    return bool(among_samples or (name and len(set(grid.column(column)) - {""}) <= 2))


def lacks_header(grid: Grid, columns: Sequence[int], corner: str) -> bool:
    """Whether the first row is a gene's already, as HTSeq writes it."""
    number, _ = cell_kinds(grid, [0], columns)
    names_column = not corner or is_plain(corner, "gene", "symbol", "sample", "name")
    return bool(number.all()) and not names_column
