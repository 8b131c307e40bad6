"""Any table file as a rectangle of text, held compactly whether it is long or wide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from genequorum.errors import InputError
from genequorum.names import tidy
from genequorum.source.local.header import header_row
from genequorum.source.local.rows import FORMATS, HEAD_ROWS, Row, file_kind, open_rows

MAX_BYTES = 10_000_000_000
MAX_CELLS = 500_000_000
MAX_SIDE = 2_000_000
BLOCK_CELLS = 200_000
Positions = Sequence[int] | np.ndarray


@dataclass
class Grid:
    """Row 0 is the header, if the table has one."""

    path: Path
    width: int
    blocks: list[pa.Array]
    """Runs of whole rows, cell after cell."""
    lines: list[int]
    """Each row's line in the file."""
    separator: str = ""
    short_line: int | None = None
    """The first line that had too few cells and was padded."""

    origin: Sequence[int] = range(MAX_SIDE)
    """Each column's position in the file."""

    @property
    def height(self) -> int:
        return len(self.lines)

    def cells(self, rows: Positions, columns: Positions) -> Iterator[pa.Array]:
        """The cells of ascending `rows`, in runs of whole rows."""
        rows, columns = np.asarray(rows, int), np.asarray(columns, int)
        start = 0
        for block in self.blocks:
            stop = start + len(block) // self.width
            inside = rows[slice(*np.searchsorted(rows, [start, stop]))] - start
            if inside.size and columns.size:
                yield block.take((inside[:, None] * self.width + columns).ravel())
            start = stop

    def text(self, rows: Positions, columns: Positions) -> list[str]:
        return [tidy(cell) for run in self.cells(rows, columns) for cell in run.to_pylist()]

    def row(self, row: int) -> list[str]:
        return self.text([row], range(self.width))

    def column(self, column: int, start: int = 1) -> list[str]:
        return self.text(range(start, self.height), [column])

    def place(self, row: int, column: int) -> str:
        return f"{self.path}, line {self.lines[row]}, column {self.origin[column] + 1}"

    def select(self, rows: Positions, columns: Positions, header: list[str]) -> "Grid":
        """The first of `rows` is the header, and is replaced."""
        blocks = [pa.array(header), *self.cells(rows[1:], columns)]
        lines, origin = [self.lines[at] for at in rows], [self.origin[at] for at in columns]
        return replace(self, width=len(header), blocks=blocks, lines=lines, origin=origin)


def check_size(path: Path, height: int, width: int) -> None:
    if height * width > MAX_CELLS or max(height, width) > MAX_SIDE:
        raise InputError(
            f"{path} is past the limit of {MAX_SIDE:,} rows or columns and {MAX_CELLS:,} cells. "
            "Keep fewer features or samples."
        )


def read_grid(path: Path) -> Grid:
    kind = file_kind(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES / 1e9:g} GB. Keep part of it.")
    if kind == "parquet":
        return parquet_grid(path)
    with open_rows(path) as (rows, separator):
        head = from_header(list(islice(rows, HEAD_ROWS)), path)
        grid = Grid(path, len(head[0][1]), [], [], separator)
        pending: list[str] = []
        for line, cells in chain(head, rows):
            if any(cell.strip() for cell in cells):
                pending += cells if len(cells) == grid.width else fit(cells, line, grid)
                grid.lines.append(line)
            if len(pending) >= BLOCK_CELLS:
                check_size(path, grid.height, grid.width)
                grid.blocks.append(pa.array(pending, pa.string()))
                pending = []
        grid.blocks.append(pa.array(pending, pa.string()))
    if grid.height < 2:
        raise InputError(f"{path} has only one row. It needs a header and rows of data.")
    return grid


def fit(cells: list[str], line: int, grid: Grid) -> list[str]:
    if used_width(cells) > grid.width:
        raise InputError(
            f"{grid.path}, line {line} has {used_width(cells)} cells, but the header (line "
            f"{grid.lines[0]}) has {grid.width}. Name every column, and put quotes around any "
            "cell that holds the separator."
        )
    if len(cells) < grid.width and grid.short_line is None:
        grid.short_line = line
    return (cells + [""] * (grid.width - len(cells)))[: grid.width]


def used_width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def from_header(head: list[Row], path: Path) -> list[Row]:
    """Drop titles and comments above the table, and give its first row the table's width."""
    trimmed = [[cell.strip() for cell in cells] for _, cells in head]
    if not any(map(any, trimmed)):
        raise InputError(f"{path} is empty, or holds no table. Export the table again.")
    start = header_row(trimmed)
    (line, header), *body = head[start:]
    widths = [used_width(cells) for _, cells in body if used_width(cells)] or [0]
    lengths = [len(cells) for _, cells in body if used_width(cells)] or [0]
    # R leaves out the cell above its row names.
    if median_low(lengths) == len(header) + 1 and max(widths) == used_width(header) + 1:
        header = ["", *header]
    return [(line, header[: max(used_width(header), *widths)]), *body]


def parquet_grid(path: Path) -> Grid:
    try:
        with path.open("rb") as file:
            parquet = pq.ParquetFile(file)
            check_size(path, parquet.metadata.num_rows, parquet.metadata.num_columns)
            table = parquet.read(use_threads=False)
        # pandas stores its index last.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        order = sorted(range(table.num_columns), key=lambda at: table.field(at).name not in index)
        table = table.select(order)
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
        if not table.num_rows or not names:
            raise InputError(f"{path} is empty. Export the table again.")
        blocks = [pa.array(names)]
        for batch in table.to_batches(max(100, 10 * BLOCK_CELLS // len(names))):
            by_column = pa.concat_arrays([column.cast(pa.string()) for column in batch.columns])
            by_row = np.arange(len(by_column)).reshape(len(names), -1).T.ravel()
            by_column.validate(full=True)
            blocks.append(by_column.fill_null("").take(by_row))
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). {FORMATS}") from None
    return Grid(path, len(names), blocks, list(range(table.num_rows + 1)))
