"""A table with a row for each sample and assay, turned into features x samples."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from genequorum.errors import InputError
from genequorum.names import letters, listed, look_up, require_name, tidy
from genequorum.source.dataset import UNDETECTED, Dataset
from genequorum.source.local.gene_ids import one_row_per_gene
from genequorum.source.local.grid import Grid, check_size, require_whole
from genequorum.source.local.long_layouts import (
    ANY,
    CONTROLS,
    WIDEST,
    columns_of,
    instrument_of,
)
from genequorum.source.local.numbers import read_numbers, text_columns
from genequorum.source.scale import FAILED_WELLS


def read_long(grid: Grid, described: Sequence[str]) -> Dataset | None:
    """None for any other kind of table. `described` are columns that describe samples."""
    header = grid.header
    layout = instrument_of(header) or ANY
    sample, feature, value = columns_of(layout, header) if grid.width <= WIDEST else [None] * 3
    if sample is None or feature is None:
        return None
    others = [at for at, name in enumerate(header) if name and at not in (sample, feature)]
    if value is None and len(others) == 1 and not text_columns(grid)[others[0]]:
        value = others[0]
    if value is None or any(look_up(header[at], described) for at in (feature, value)):
        return None
    cells = pd.DataFrame({at: _cells(grid, at) for at in (sample, feature, *others) if at != value})
    cells.index += 1
    if cells[sample].nunique() > len(cells) / 2:
        return None

    notes = [
        f"{grid.path.name} has a row for each {header[sample]!r} and {header[feature]!r}; values "
        f"are its column {header[value]!r}."
    ]
    wanted = (cells[sample] != "") & (cells[feature] != "")
    if layout.scale:
        wanted &= ~_controls(cells, header)
    else:
        require_whole(grid)
    if not wanted.all():
        notes.append(f"Left out {(~wanted).sum():,} rows of controls, or without both names.")
    cells = cells[wanted]
    if cells.empty:
        raise InputError(f"{grid.path} has no row with both a sample's and an assay's name.")
    (columns, names), (rows, ids) = (pd.factorize(cells[at]) for at in (sample, feature))
    check_size(grid.path, len(ids), len(names))
    places = rows * len(names) + columns
    again = pd.Index(places).duplicated()
    if again.any() and not layout.scale:
        lines = grid.lines[cells.index[places == places[again][0]]]
        raise InputError(
            f"{grid.path}, lines {lines[0]} and {lines[1]} both give {ids[rows[again][0]]!r} for "
            f"the sample {names[columns[again][0]]!r}. Average replicates, or give each its own id."
        )
    if again.any():
        notes.append(f"{len(set(places[again])):,} values are means of replicates.")
    numbers = read_numbers(grid, cells.index, [value])[:, 0]
    if layout.scale == "ct":
        numbers[numbers >= min(FAILED_WELLS)] = UNDETECTED
    measured = _means(places, numbers, len(ids) * len(names))
    values = pd.DataFrame(measured.reshape(len(ids), len(names)), list(ids), list(names))

    # A column describes the samples if no sample has two values in it.
    by_sample = cells.drop(columns=feature).groupby(columns)
    steady = by_sample.nunique().max() == 1
    samples = by_sample.first().loc[:, steady].astype(str).rename(columns=header.__getitem__)
    samples = samples.loc[:, ~samples.columns.duplicated()].set_axis(values.columns)
    for name in described:
        own = require_name(name, header, f"{grid.path} has no column {name!r}.")
        if own not in samples:
            mixed = names[by_sample[header.index(own)].nunique() > 1]
            raise InputError(
                f"{grid.path} gives several values of {own!r} for the sample {listed(mixed)}. "
                "Give each sample its own id."
            )
    provenance = {"scale": [layout.scale, f"the column {header[value]!r}"]} if layout.scale else {}
    values = one_row_per_gene(values, grid.path, notes)
    return Dataset.from_file(values, samples, None, notes=notes, provenance=provenance)


def _cells(grid: Grid, column: int) -> pd.Categorical:
    """Each distinct text is tidied and held once."""
    runs = pa.chunked_array(grid.cells(np.arange(1, grid.height), [column]), pa.large_string())
    coded = runs.combine_chunks().dictionary_encode()
    return pd.Categorical([tidy(text) for text in coded.dictionary.to_pylist()])[
        coded.indices.to_numpy()
    ]


def _controls(cells: pd.DataFrame, header: list[str]) -> np.ndarray:
    marked = np.zeros(len(cells), bool)
    for name, words in CONTROLS.items():
        for at in (at for at in cells if re.fullmatch(name, letters(header[at]))):
            marked |= cells[at].str.fullmatch(words, case=False).to_numpy(bool)
    return marked


def _means(places: np.ndarray, numbers: np.ndarray, size: int) -> np.ndarray:
    """An assay is undetected in a sample only if no replicate has a value."""
    seen = np.isfinite(numbers)
    means, counts = np.full(size, np.nan), np.bincount(places[seen], minlength=size)
    means[places[numbers == UNDETECTED]] = UNDETECTED
    sums = np.bincount(places[seen], numbers[seen], size)
    return np.divide(sums, counts, out=means, where=counts > 0)
