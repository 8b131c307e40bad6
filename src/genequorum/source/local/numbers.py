"""Cells to numbers, with one reading of points and commas for the whole table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genequorum.errors import InputError
from genequorum.names import BLANKS, NA_WORDS, NOT_DETECTED
from genequorum.source.dataset import UNDETECTED
from genequorum.source.local.grid import BLOCK_CELLS, Grid, Positions

MISSING = pa.array(sorted(BLANKS | NA_WORDS | {"none"}), pa.large_string())
LARGEST = 1e30
GROUPING = "[ '’]"
NUMBER_LIKE = rf"^[-+]?([.,]?\d([\d.,]|{GROUPING})*(e[-+]?\d+)?|inf|infinity)$"


def style(decimal: str, thousands: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(([{thousands}]|{GROUPING})\d{{3}})+"
    return rf"^[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?$"


STYLES = {".": style(".", ","), ",": style(",", ".")}
"""What a number looks like, for each decimal mark."""


def cleaned(cells: pa.Array) -> pa.Array:
    """Trimmed, in lower case, and null where missing."""
    cells = pc.ascii_lower(pc.utf8_trim_whitespace(cells))
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    return pc.if_else(pc.or_(pc.is_in(cells, MISSING), undetected(cells)), None, cells)


def undetected(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, rf"^\s*({NOT_DETECTED})\s*$", ignore_case=True)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Missing cells match every pattern."""
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(True), bool)


def cell_kinds(grid: Grid, rows: Positions, columns: Positions) -> tuple[np.ndarray, np.ndarray]:
    """Two masks, rows x columns: the cells that hold a number, and those that hold other text."""
    cells = cleaned(pa.chunked_array(grid.cells(rows, columns), pa.large_string()).combine_chunks())
    text = ~matches(cells, NUMBER_LIKE)
    number = np.asarray(cells.is_valid(), bool) & ~text
    return number.reshape(len(rows), len(columns)), text.reshape(len(rows), len(columns))


def text_columns(grid: Grid, start: int = 1) -> np.ndarray:
    """A mask of the columns that are mostly text, judged on rows spread over the table."""
    step = max(1, (grid.height - start) // min(500, max(10, BLOCK_CELLS // 4 // grid.width)))
    is_text = ~grid.typed()
    number, text = cell_kinds(grid, range(start, grid.height, step), np.flatnonzero(is_text))
    is_text[is_text] = text.sum(axis=0) > number.sum(axis=0)
    return is_text


def read_numbers(grid: Grid, rows: Positions, columns: Positions) -> np.ndarray:
    """Rows x columns: NaN where missing, and UNDETECTED where a cell says so."""
    rows, columns = np.asarray(rows, int), np.asarray(columns, int)
    typed = grid.typed()[columns] & (0 not in rows[:1])
    if typed.any():
        values = np.empty((len(rows), len(columns)), order="F")
        for at in np.flatnonzero(typed):
            stored = grid.body[int(grid.columns[columns[at]])].to_numpy()
            values[:, at] = stored[grid.rows[rows]]
        values[:, ~typed] = parsed(grid, rows, columns[~typed])
    else:
        values = parsed(grid, rows, columns)
    if (
        max(np.fmax.reduce(values, None, initial=0), -np.fmin.reduce(values, None, initial=0))
        > LARGEST
    ):
        row, column = np.argwhere(np.abs(values) > LARGEST)[0]
        raise not_a_number(grid, rows[row], columns[column])
    if (gaps := np.flatnonzero(np.isnan(values.sum(axis=0)) & ~typed)).size:
        marks = np.concatenate([undetected(run) for run in grid.cells(rows, columns[gaps])])
        values[:, gaps] = np.where(marks.reshape(len(rows), -1), UNDETECTED, values[:, gaps])
    return values


def parsed(grid: Grid, rows: Positions, columns: Positions) -> np.ndarray:
    values = np.empty((len(rows), len(columns)))
    try:
        fill(values, grid, rows, columns, None)
        plain = not may_group_with_points(values, grid, rows, columns)
    except pa.ArrowInvalid:
        plain = False
    if not plain:
        fill(values, grid, rows, columns, decimal_mark(grid, rows, columns))
    return values


def may_group_with_points(
    values: np.ndarray, grid: Grid, rows: Positions, columns: Positions
) -> bool:
    """Whether every 1.234 could be a thousand and more, as some spreadsheets write it."""
    if grid.separator in (",", "") or np.fmax.reduce(values, None, initial=0) >= 1000:
        return False
    return all(matches(cleaned(cells), STYLES[","]).all() for cells in grid.cells(rows, columns))


def fill(
    values: np.ndarray, grid: Grid, rows: Positions, columns: Positions, mark: str | None
) -> None:
    start = 0
    for cells in grid.cells(rows, columns):
        if mark:
            grouping = f"{GROUPING}|[{'.,'.replace(mark, '')}]"
            cells = pc.replace_substring_regex(cleaned(cells), grouping, "")
            cells = pc.replace_substring(cells, mark, ".")
        try:
            numbers = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            numbers = cleaned(cells).cast(pa.float64())
        values.reshape(-1)[start : start + len(cells)] = numbers.to_numpy(zero_copy_only=False)
        start += len(cells)


def decimal_mark(grid: Grid, rows: Positions, columns: Positions) -> str:
    """The mark under which every cell is a number. Stops if neither fits, or both do."""
    misfits = dict.fromkeys(STYLES, 0)
    first: dict[str, int] = {}
    seen = marked = 0
    for cells in map(cleaned, grid.cells(rows, columns)):
        for mark, pattern in STYLES.items():
            wrong = np.flatnonzero(~matches(cells, pattern))
            misfits[mark] += len(wrong)
            if wrong.size:
                first.setdefault(mark, seen + wrong[0])
        with_mark = np.flatnonzero(~matches(cells, "^[^.,]*$"))
        if with_mark.size:
            first.setdefault("marked", seen + with_mark[0])
        marked += len(with_mark) + cells.null_count
        seen += len(cells)

    def position(kind: str) -> tuple[int, int]:
        row, column = divmod(first[kind], len(columns))
        return rows[row], columns[column]

    best = min(misfits, key=misfits.__getitem__)
    if misfits[best]:
        raise not_a_number(grid, *position(best))
    if any(misfits.values()) or "marked" not in first or grid.separator in (",", ""):
        return best
    row, column = position("marked")
    example = grid.text([row], [column])[0]
    if marked == seen:
        return re.sub("[^.,]", "", example)
    raise InputError(
        f"{grid.place(row, column)}: {example!r} could have a decimal mark or a thousands "
        "separator. Save the table without thousands separators, with decimal points, and with "
        "tabs or commas between cells."
    )


def not_a_number(grid: Grid, row: int, column: int) -> InputError:
    first, cell = grid.text([row], [0, column])
    return InputError(
        f"{grid.place(row, column)} ({grid.header[column][:80]!r}): {cell[:80]!r} is not a finite "
        f"number. Correct it in the row of {first[:80]!r}, or leave a missing value empty."
    )
