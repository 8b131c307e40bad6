"""Which reader a local file needs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, look_up
from genequorum.source.dataset import UNDETECTED, Dataset
from genequorum.source.local.exports import protein_groups, without_controls
from genequorum.source.local.gene_ids import gene_column
from genequorum.source.local.grid import Grid, read_grid
from genequorum.source.local.matrix import file_stem, read_matrix
from genequorum.source.local.numbers import text_columns
from genequorum.source.local.records import paired_column, read_records
from genequorum.source.local.sample_ids import SampleTable, refuse_repeats
from genequorum.study.data import Source

COUNT_COLUMNS = ("unstranded", "expected_count", "NumReads", "est_counts")
"""Where the GDC, RSEM, Salmon and kallisto put counts in a file for one sample."""


def read_table(
    path: Path,
    table: SampleTable | None,
    described: Sequence[str],
    expected: Collection[str],
    source: Source,
) -> Dataset:
    """Without `table`, `described` are the label and the study's other columns, if any."""
    notes: list[str] = []
    grid = without_controls(whole_grid(path), notes)
    if proteins := protein_groups(grid, table, notes):
        dataset = intensities(read_matrix(proteins, table, described))
    elif source.nominal or samples_are_rows(
        grid, table, described[0] if described else None, expected
    ):
        dataset = read_records(grid, table, described, expected, source)
    else:
        dataset = read_matrix(grid, table, described, source.extra_features, bool(expected))
        dataset = dataset if table or described else counts_only(dataset, grid)
    return replace(dataset, notes=notes + dataset.notes)


def whole_grid(path: Path) -> Grid:
    grid = read_grid(path)
    if grid.width < 2:
        raise InputError(
            f"{path} has only one column. Separate ids and values with tabs, commas or semicolons."
        )
    if grid.short_line:
        raise InputError(
            f"{path}, line {grid.short_line} has fewer than the table's {grid.width:,} cells. If "
            "the file was cut short, copy it again; otherwise complete or delete the line."
        )
    return grid


def intensities(dataset: Dataset) -> Dataset:
    """Search engines write zero for a protein that was not found. Perseus logs the rest."""
    zero = dataset.values == 0
    if (dataset.values > 1000).any(axis=None):
        dataset.provenance["scale"] = ["linear", "protein intensities, by the file's format"]
    undetected = zero if zero.any(axis=None) else None
    return replace(dataset, values=dataset.values.mask(zero), undetected=undetected)


def samples_are_rows(
    grid: Grid, table: SampleTable | None, label: str | None, features: Collection[str]
) -> bool:
    across, down = grid.header, grid.column(0)
    if table:
        if table.id_column(across)[1] > max(2, len(across) / 2) and grid.width < grid.height:
            return False
        down = grid.column(paired_column(grid, table))
        # The shorter side first: it is cheap, and numbered genes cannot pass for its samples.
        shorter, longer = sorted((across, down), key=len)
        matched = table.id_column(shorter)[1]
        convincing = matched > max(2, min(len(table.table), len(shorter)) / 2)
        return (shorter if convincing or table.id_column(longer)[1] <= matched else longer) is down
    if label:
        return bool(label.isdecimal() or look_up(label, across) or not look_up(label, down))
    stems = {feature.partition("=")[0].partition(".")[0] for feature in features}
    down = grid.column(gene_column(grid, text_columns(grid))) if stems else down
    found = [sum(name.partition(".")[0] in stems for name in names) for names in (across, down)]
    if found[0] != found[1]:
        return found[0] > found[1]
    if is_plain(across[0], "gene", "symbol"):
        return False
    if across[0].casefold() != "id" and is_plain(across[0], "sample", "patient"):
        return True
    if any(stem.startswith("column ") for stem in stems):
        return True
    return grid.width > grid.height


def counts_only(dataset: Dataset, grid: Grid) -> Dataset:
    """A quantifier's file for one sample has columns such as length and TPM beside the counts."""
    for column in COUNT_COLUMNS:
        if column in dataset.values.columns:
            return dataset.of_samples([column], pd.DataFrame(index=[file_stem(grid)]))
    return dataset


def read_folder(folder: Path, files: list[Path]) -> Dataset:
    """One file for each sample, named after it."""
    if not files:
        raise InputError(f"{folder} holds no files. Give a table, or a folder of count files.")
    columns, first = [], None
    for path in files:
        grid = whole_grid(path)
        part = counts_only(read_matrix(grid, None), grid)
        first = first or part
        if part.values.shape[1] != 1:
            raise InputError(
                f"{path} has {part.values.shape[1]} columns of numbers, but a file in a folder "
                "must hold the counts of one sample. Move it out, or name it as the table."
            )
        if set(part.values.index) != set(first.values.index):
            raise InputError(
                f"{path} and {files[0]} list different genes. Count every sample against the "
                "same annotation, and keep other files out of the folder."
            )
        marked = (
            part.values
            if part.undetected is None
            else part.values.mask(part.undetected, UNDETECTED)
        )
        columns.append(marked.iloc[:, 0].reindex(first.values.index).rename(file_stem(grid)))
    assert first
    values = pd.concat(columns, axis="columns")
    refuse_repeats(list(values.columns), folder)
    return Dataset.from_file(
        values, pd.DataFrame(index=values.columns), first.genes, notes=first.notes
    )
