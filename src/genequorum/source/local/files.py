"""Which reader a local file needs."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, look_up
from genequorum.source.dataset import Dataset
from genequorum.source.local.grid import Grid, read_grid
from genequorum.source.local.matrix import file_stem, read_matrix
from genequorum.source.local.records import read_records
from genequorum.source.local.sample_ids import SampleTable, refuse_repeated_samples

COUNT_COLUMNS = ("unstranded", "expected_count", "NumReads", "est_counts")
"""Where the GDC, RSEM, Salmon and kallisto put counts in a file for one sample."""


def read_table(
    path: Path,
    table: SampleTable | None,
    *,
    label: str | None,
    reserved: Sequence[str],
    nominal: bool,
    features: Collection[str],
) -> Dataset:
    grid = read_grid(path)
    if grid.width < 2:
        raise InputError(
            f"{path} has only one column. Separate ids and values with tabs, commas or semicolons."
        )
    label = None if table else label
    if nominal or samples_are_rows(grid, table, label, features):
        return read_records(
            grid, table, label=label, reserved=reserved, nominal=nominal, features=features
        )
    dataset = read_matrix(grid, table, [label, *reserved] if label else [])
    return dataset if table or label else counts_only(dataset, grid)


def samples_are_rows(
    grid: Grid, table: SampleTable | None, label: str | None, features: Collection[str]
) -> bool:
    across, down = grid.row(0), grid.column(0)
    if table:
        # The shorter side first: it is cheap, and numbered genes cannot pass for its samples.
        shorter, longer = sorted((across, down), key=len)
        matched = table.id_column(shorter)[1]
        convincing = matched > max(2, min(len(table.table), len(shorter)) / 2)
        return (shorter if convincing or table.id_column(longer)[1] <= matched else longer) is down
    if label:
        return bool(label.isdecimal() or look_up(label, across) or not look_up(label, down))
    stems = {feature.partition("=")[0].partition(".")[0] for feature in features}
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
            dataset.values = dataset.values[[column]].set_axis([file_stem(grid)], axis="columns")
            dataset.samples = pd.DataFrame(index=dataset.values.columns)
    return dataset


def read_folder(folder: Path, files: list[Path]) -> Dataset:
    """One file for each sample, named after it."""
    if not files:
        raise InputError(f"{folder} holds no files. Give a table, or a folder of count files.")
    columns, first = [], None
    for path in files:
        grid = read_grid(path)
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
        columns.append(part.values.iloc[:, 0].reindex(first.values.index).rename(file_stem(grid)))
    assert first
    values = pd.concat(columns, axis="columns")
    refuse_repeated_samples(list(values.columns), folder)
    return Dataset(values, pd.DataFrame(index=values.columns), first.genes, notes=first.notes)
