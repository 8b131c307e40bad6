"""A table with a sample in each row, which may hold labels and categories beside numbers."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import is_plain, is_row_number, listed, look_up, name_key, require_name
from genequorum.source.dataset import Dataset
from genequorum.source.local.categories import indicators, known_categories
from genequorum.source.local.clinical import clinical_features
from genequorum.source.local.gene_ids import one_row_per_gene
from genequorum.source.local.grid import Grid
from genequorum.source.local.numbers import cell_kinds, read_numbers, text_columns
from genequorum.source.local.sample_ids import NOT_IN_SAMPLE_TABLE, SampleTable, numbers_rows
from genequorum.study.data import Source

DESCRIBES_SAMPLE = ("sample", "patient", "batch", "plate", "site", "ffpe")


def read_records(
    grid: Grid,
    table: SampleTable | None,
    described: Sequence[str],
    expected: Collection[str],
    source: Source,
) -> Dataset:
    """`described` are the label and the study's other columns. A fitted model has `expected`."""
    start = int(table is not None or has_header(grid, described[:1], expected))
    header = grid.header if start else [""] * grid.width
    names = [name or f"column {at}" for at, name in enumerate(header, 1)]
    is_text, rows = text_columns(grid, start), np.arange(start, grid.height)
    aside = {at for at, name in enumerate(header) if is_plain(name, *DESCRIBES_SAMPLE)}
    if start and is_row_number(header[0]):
        aside |= {0} if not header[0] or numbers_rows("id", grid.column(0)) else set()
    dropped, notes = {}, []
    if table:
        id_column, named = paired_column(grid, table), {}
        ids = grid.column(id_column)
        pairing = table.pair_with(ids, grid.path, len(ids))
        unlisted = np.delete(np.array(ids, object), pairing.positions)
        dropped = pairing.dropped | dict.fromkeys(filter(None, unlisted), NOT_IN_SAMPLE_TABLE)
        rows, samples = rows[pairing.positions], pairing.samples
        aside |= {id_column, *(at for at, name in enumerate(names) if name in samples.columns)}
    else:
        named = {name: find_column(name, names, grid) for name in described}
        replicates = bool(expected) and not known_categories(expected)
        found = sample_column(grid, names, is_text, aside, start, [*named.values()][:1], replicates)
        aside |= {*named.values(), *found}
        ids = grid.column(found[0], start) if found else [""] * len(rows)
        samples = pd.DataFrame(index=[name or f"row {n}" for n, name in enumerate(ids, 1)])
    measured = [at for at in range(grid.width) if at not in aside]
    if not measured:
        raise InputError(f"{grid.path} has no feature columns. Is it the expression table?")

    known = known_categories(expected)
    # A fitted model's numeric feature stays one, even where most of its cells are text.
    is_text &= [name not in expected for name in names]
    coded = [at for at in measured if source.nominal or is_text[at] or name_key(names[at]) in known]
    numeric = np.setdiff1d(measured, coded).astype(int)
    values = pd.DataFrame(read_numbers(grid, rows, numeric).T, [names[at] for at in numeric])
    clinical = clinical_features(list(values.index), values.to_numpy())
    if clinical is not None and len(coded) < len(numeric):
        wanted = {*map(name_key, [*expected, *source.extra_features]), *known}
        aside |= {at for at in [*coded, *numeric[clinical]] if name_key(names[at]) not in wanted}
        values = values[[at not in aside for at in numeric]]
        coded = [at for at in coded if at not in aside]
    if len(aside) > 1:
        notes.append(
            f"These columns describe samples and are not features: "
            f"{listed((names[at] for at in sorted(aside)), 10)}."
        )
    shown = aside | {at for at, name in enumerate(header) if is_plain(name, "sex")}
    for name, at in ({names[at]: at for at in sorted(shown - {*named.values()})} | named).items():
        if name not in samples and not (table and at == id_column):
            samples = samples.assign(**{name: grid.text(rows, [at])})
    parts = [
        indicators(names[at], grid.text(rows, [at]), known.get(name_key(names[at]))) for at in coded
    ]
    if free := [names[at] for at, part in zip(coded, parts, strict=True) if part.empty]:
        notes.append(f"Columns of free text are not features: {listed(free)}.")
    values = pd.concat([values, *parts]) if parts else values
    values.columns = samples.index
    values = one_row_per_gene(values, grid.path, notes)
    return Dataset.from_file(values, samples, None, dropped=dropped, notes=notes)


def paired_column(grid: Grid, table: SampleTable) -> int:
    """The column whose ids are the sample table's. Row numbers may match those by chance."""
    header = grid.header
    named = [at for at, name in enumerate(header) if is_plain(name, "sample")]
    if named and numbers_rows(header[0], grid.column(0)):
        return max(named, key=lambda at: (table.id_column(grid.column(at))[1], at))
    candidates = [*named, 0, *np.flatnonzero(text_columns(grid))[:3]]
    return max(candidates, key=lambda at: table.id_column(grid.column(at))[1])


def has_header(grid: Grid, label: Sequence[str], features: Collection[str]) -> bool:
    """A first row is data if it is like the rows below it."""
    first = grid.header
    if label and not label[0].isdecimal() and look_up(label[0], first):
        return True
    if not first[0] or is_plain(first[0], *DESCRIBES_SAMPLE) or set(first) & set(features):
        return True
    number, text = cell_kinds(grid, [0], range(grid.width))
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
    aside: set[int],
    start: int,
    label: list[int],
    replicates: bool,
) -> list[int]:
    """The column of ids, if any: one plainly named so, or else the first.

    They are distinct, unless a model's input may hold technical `replicates`.
    """
    candidates = [at for at in sorted(aside) if is_plain(names[at], "sample")]
    candidates += [0] if is_text[0] or 0 in aside else []
    candidates += [at for at in sorted(aside) if is_plain(names[at], "patient")]
    for at in candidates:
        ids = [name for name in grid.column(at, start) if name]
        # With so few rows, a category can be distinct by chance.
        convincing = at in aside or len(ids) > 3 or grid.width > 100 or replicates
        distinct = len(set(ids)) == len(ids) or (replicates and not is_plain(names[at], "patient"))
        if at not in label and convincing and distinct and len(ids) > grid.height / 2 - 1:
            return [at]
    return []
