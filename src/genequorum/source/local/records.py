"""A table with a sample in each row, which may hold labels and categories beside numbers."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, listed, look_up, name_key, require_name
from genequorum.source.dataset import Dataset
from genequorum.source.local.categories import indicators, known_categories
from genequorum.source.local.gene_ids import one_row_per_gene, refuse_dates
from genequorum.source.local.grid import Grid
from genequorum.source.local.matrix import NOT_IN_SAMPLE_TABLE, numbers_rows, refuse_short_line
from genequorum.source.local.numbers import cell_kinds, read_numbers, text_columns
from genequorum.source.local.sample_ids import SampleTable

DESCRIBES_SAMPLE = ("sample", "patient", "batch", "plate", "site", "ffpe")
ROW_NUMBER = re.compile(r"|index|row|no\.?|#|x|unnamed: 0|\.\.\.1", re.IGNORECASE)


def read_records(
    grid: Grid,
    table: SampleTable | None,
    *,
    label: str | None = None,
    reserved: Sequence[str] = (),
    nominal: bool = False,
    features: Collection[str] = (),
) -> Dataset:
    refuse_short_line(grid)
    start = int(table is not None or has_header(grid, label, features))
    header = grid.row(0) if start else [""] * grid.width
    names = [name or f"column {at}" for at, name in enumerate(header, 1)]
    is_text = text_columns(grid, start)
    rows = np.arange(start, grid.height)
    described = {at for at, name in enumerate(header) if is_plain(name, *DESCRIBES_SAMPLE)}
    if start and ROW_NUMBER.fullmatch(header[0]) and (not header[0] or numbers_rows(grid, 0, 1)):
        described.add(0)
    dropped: dict[str, str] = {}
    if table:
        ids = grid.column(0, start)
        pairing = table.pair_with(ids, grid.path, len(ids))
        unlisted = np.delete(np.array(ids, object), pairing.positions)
        dropped = pairing.dropped | dict.fromkeys(filter(None, unlisted), NOT_IN_SAMPLE_TABLE)
        rows, samples = rows[pairing.positions], pairing.samples
        described.add(0)
        described |= {at for at, name in enumerate(names) if name in samples.columns}
    else:
        named = {name: find_column(name, names, grid) for name in [label, *reserved] if name}
        id_column = sample_column(grid, names, is_text, described, start, named.get(label or ""))
        described |= {*named.values()} | ({id_column} if id_column is not None else set())
        shown = described | {at for at, name in enumerate(header) if is_plain(name, "sex")}
        columns = {names[at]: at for at in sorted(shown - {*named.values()})} | named
        ids = [""] * len(rows) if id_column is None else grid.column(id_column, start)
        samples = pd.DataFrame(
            {name: grid.column(at, start) for name, at in columns.items()},
            index=[name or f"row {n}" for n, name in enumerate(ids, 1)],
        )
    measured = [at for at in range(grid.width) if at not in described]
    if not measured:
        raise InputError(f"{grid.path} has no feature columns. Is it the expression table?")
    refuse_dates([names[at] for at in measured], lambda at: grid.place(0, measured[at]))

    notes = []
    if len(described) > 1:
        aside = listed((names[at] for at in sorted(described)), 10)
        notes.append(f"These columns describe samples and are not features: {aside}.")
    known = known_categories(features)
    coded = [at for at in measured if nominal or is_text[at] or name_key(names[at]) in known]
    numeric = sorted(set(measured) - set(coded))
    numbers = read_numbers(grid, rows, numeric).T
    parts = [pd.DataFrame(numbers, index=[names[at] for at in numeric], copy=False)]
    cells = np.array(grid.text(rows, coded), object).reshape(len(rows), len(coded))
    for at, column in zip(coded, cells.T, strict=True):
        parts.append(indicators(names[at], list(column), known.get(name_key(names[at]))))
    if free := [names[at] for at, part in zip(coded, parts[1:], strict=True) if part.empty]:
        notes.append(f"Columns of free text are not features: {listed(free)}.")
    values = pd.concat(parts) if coded else parts[0]
    values.columns = samples.index
    values = one_row_per_gene(values, notes)
    genes = pd.DataFrame({"symbol": "", "gene_type": ""}, index=values.index)
    return Dataset(values, samples, genes, dropped, notes)


def has_header(grid: Grid, label: str | None, features: Collection[str]) -> bool:
    """A first row is data if it is like the rows below it."""
    first = grid.row(0)
    if label and not label.isdecimal() and look_up(label, first):
        return True
    if not first[0] or is_plain(first[0], *DESCRIBES_SAMPLE) or set(first) & set(features):
        return True
    number, text = cell_kinds(grid, [0])
    is_text = text_columns(grid)
    if not is_text.all():
        return bool((text[0] & ~is_text).any())
    recurring = [first[at] in grid.column(at) for at in range(min(grid.width, 20))]
    return not number.any() and sum(recurring) <= len(recurring) / 2


def find_column(name: str, names: list[str], grid: Grid) -> int:
    """By name, or else by number."""
    if name.isdecimal() and name not in names and len(name) < 9 and 0 < int(name) <= len(names):
        return int(name) - 1
    problem = f"{grid.path} has no column {name!r}."
    if names[-1] == f"column {len(names)}":
        problem += " It has no header, so give the column's number, counting from 1."
    elif len(names) < grid.height:
        problem += " If the classes are in a second file, give that as the sample table."
    found = require_name(name, names, problem)
    if sum(name_key(other) == name_key(found) for other in names) > 1:
        raise InputError(f"{grid.path} has several columns called {found!r}. Rename all but one.")
    return names.index(found)


def sample_column(
    grid: Grid,
    names: list[str],
    is_text: np.ndarray,
    described: set[int],
    start: int,
    label: int | None,
) -> int | None:
    """A column of distinct ids: one plainly named so, or else the first."""
    candidates = [at for at in sorted(described) if is_plain(names[at], "sample")]
    candidates += [0] if is_text[0] or 0 in described else []
    candidates += [at for at in sorted(described) if is_plain(names[at], "patient")]
    for at in candidates:
        ids = [name for name in grid.column(at, start) if name]
        # With so few rows, a category can be distinct by chance.
        convincing = at in described or len(ids) > 3 or grid.width > 100
        if at != label and convincing and len(set(ids)) == len(ids) > grid.height / 2 - 1:
            return at
    return None
