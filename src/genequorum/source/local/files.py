"""Which reader a local table needs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genequorum.names import is_plain, look_up, plain_column
from genequorum.source.dataset import Dataset
from genequorum.source.local.count_file import count_column
from genequorum.source.local.exports import (
    protein_groups,
    under_two_headers,
    without_annotation,
    without_controls,
)
from genequorum.source.local.gene_ids import gene_column
from genequorum.source.local.grid import Grid, read_grid, require_whole
from genequorum.source.local.long import read_long
from genequorum.source.local.matrix import read_matrix
from genequorum.source.local.numbers import text_columns
from genequorum.source.local.records import paired_column, read_records
from genequorum.source.local.sample_ids import SampleTable, with_sample_table
from genequorum.source.sample_files import sample_name
from genequorum.source.scale import LARGEST_LOG
from genequorum.study.data import Source


def read_table(
    path: Path,
    table: SampleTable | None,
    described: Sequence[str],
    expected: Collection[str],
    source: Source,
) -> Dataset:
    """Without `table`, `described` are the label and the study's other columns, if any."""
    notes: list[str] = []
    grid = without_controls(without_annotation(read_grid(path, numeric=True), described), notes)
    if not source.nominal and (dataset := read_long(grid, described)):
        return with_sample_table(replace(dataset, notes=notes + dataset.notes), table, path)
    grid, scale = under_two_headers(require_whole(grid), notes)
    if table and table.in_order:
        dataset = with_sample_table(read_matrix(grid, None), table, path)
    elif proteins := protein_groups(grid, table, notes):
        dataset = intensities(read_matrix(proteins, table, described))
    elif source.nominal or samples_are_rows(
        grid, table, described[0] if described else None, expected
    ):
        dataset = read_records(grid, table, described, expected, source)
    else:
        dataset = read_matrix(grid, table, described, source.extra_features, bool(expected))
        if not (table or described) and (counts := count_column(dataset.values.columns)):
            dataset = dataset.of_samples(counts, pd.DataFrame(index=[sample_name(path)]))
    # People log such a table and keep its headers.
    if scale and (dataset.values > LARGEST_LOG).any(axis=None):
        dataset.provenance["scale"] = scale
    return replace(dataset, notes=notes + dataset.notes)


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
    if is_plain(across[0], "gene") or plain_column(across[:5], "symbol"):
        return False
    if across[0].casefold() != "id" and is_plain(across[0], "sample", "patient"):
        return True
    if any(stem.startswith("column ") for stem in stems):
        return True
    return grid.width > grid.height
