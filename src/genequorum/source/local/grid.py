"""Any table file as a rectangle of cells, held compactly whether it is long or wide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa

from genequorum.blocks import row_blocks
from genequorum.decoding import decode
from genequorum.errors import InputError
from genequorum.names import tidy
from genequorum.source.local.header import header_row
from genequorum.source.local.rows import FORMATS, HEAD_ROWS, SEP, Row, sheet_rows, text_rows
from genequorum.source.packing import decompress, file_kind, kind_of_content, read_bytes, unpacked

MAX_CELLS = 500_000_000
MAX_SIDE = 2_000_000
BLOCK_CELLS = 200_000
Positions = Sequence[int] | np.ndarray

GCT = re.compile(r"#1\.3\s+\d+\s\d+\s(\d+)\s(\d+)")  # Python counts SEP as white space.


@dataclass
class Grid:
    """Row 0 is the header, if the table has one."""

    path: Path
    header: list[str]
    body: pa.ListArray | pa.Table
    """Rows of text, or the typed columns of Parquet and R."""
    rows: np.ndarray
    """Each row's position in `body`."""
    columns: np.ndarray
    """Each column's position in `body`, and in the file."""
    lines: np.ndarray
    """Each row's line in the file."""
    separator: str = ""
    short_line: int | None = None
    """The first line that has too few cells, which read as blank."""
    annotation: tuple[int, int] = (0, 0)
    """How many leading rows and columns a GCT declares to be no data."""

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def typed(self) -> np.ndarray:
        """A mask of the columns that the file stores as numbers."""
        if not isinstance(self.body, pa.Table):
            return np.zeros(self.width, bool)
        kinds = self.body.schema.types
        return np.array([pa.types.is_integer(k) or pa.types.is_floating(k) for k in kinds])[
            self.columns
        ]

    def cells(self, rows: Positions, columns: Positions) -> Iterator[pa.Array]:
        """The cells of ascending `rows` as text, in runs of whole rows."""
        rows, own = np.asarray(rows, int), self.columns[np.asarray(columns, int)]
        if own.size and 0 in rows[:1]:
            yield pa.array([self.header[at] for at in columns], pa.large_string())
        rows, step = self.rows[rows[rows > 0]], max(1, BLOCK_CELLS // max(1, own.size))
        for run in (rows[at : at + step] for at in range(0, len(rows) if own.size else 0, step)):
            if isinstance(self.body, pa.Table):
                parts = [self.body[int(at)].take(run).cast(pa.large_string()) for at in own]
                cells = pa.concat_arrays([part.combine_chunks() for part in parts])
                cells = cells.take(np.arange(len(cells)).reshape(len(own), -1).T.ravel())
            else:
                offsets = self.body.offsets.to_numpy()
                wanted = offsets[run, None] + own
                absent = wanted >= offsets[run + 1, None]
                cells = self.body.values.take(pa.array(wanted.ravel(), mask=absent.ravel()))
            yield cells.fill_null("").cast(pa.large_string())

    def text(self, rows: Positions, columns: Positions) -> list[str]:
        return [tidy(cell) for run in self.cells(rows, columns) for cell in run.to_pylist()]

    def column(self, column: int, start: int = 1) -> list[str]:
        return self.text(np.arange(start, self.height), [column])

    def place(self, row: int, column: int) -> str:
        return f"{self.path}, line {self.lines[row]}, column {self.columns[column] + 1}"

    def select(self, rows: Positions, columns: Positions, header: list[str]) -> "Grid":
        """The first of `rows` is the header, and is replaced."""
        lines, own = self.lines[rows], self.columns[columns]
        return replace(self, header=header, rows=self.rows[rows], columns=own, lines=lines)


def check_size(path: Path, height: int, width: int) -> None:
    if height * width > MAX_CELLS or max(height, width) > MAX_SIDE:
        raise InputError(
            f"{path} is past the limit of {MAX_SIDE:,} rows or columns and {MAX_CELLS:,} cells. "
            "Keep fewer features or samples."
        )


def read_grid(path: Path, content: bytes | None = None, numeric: bool = False) -> Grid:
    """`content` is the file's, if it has been read and decompressed.

    Of several tables in an R file, the one that is mostly `numeric`, or mostly not, is read.
    """
    kind = file_kind(path) if content is None else kind_of_content(content)
    if kind == "parquet":
        return parquet_grid(path, content)
    content = unpacked(read_bytes(path), path, decompress) if content is None else content
    if kind == "r":
        from genequorum.source.local.r_objects import read_r_table

        table = read_r_table(path, content, numeric)
        return typed_grid(path, table, table.column_names)
    if kind == "zip":
        rows, separator = sheet_rows(content, path), ""
    else:
        text = decode(content, path)
        del content  # A large table has no room for both.
        rows, separator = text_rows(text, path)
        del text
    gct = GCT.match("\n".join(text[:100] for _, text in rows[:2]))
    header, rows = from_header(rows[2:] if gct else rows, path)
    width = len(header)
    if len(rows) < 2:
        raise InputError(f"{path} has only one row. It needs a header and rows of data.")
    check_size(path, len(rows), width)
    lines = np.array([line for line, _ in rows])
    lengths = np.array([text.count(SEP) + 1 for _, text in rows])
    for line, text in (rows[at] for at in np.flatnonzero(lengths > width)):
        if used_width(text) > width:
            raise InputError(
                f"{path}, line {line} has {used_width(text)} cells, but the header (line "
                f"{lines[0]}) has {width}. Name every column, and put quotes around any cell that "
                "holds the separator."
            )
    short = next(iter(lines[1:][lengths[1:] < width]), None)
    body = cells_of(rows, lengths)
    grid = Grid(
        path, header, body, np.arange(len(lines)), np.arange(width), lines, separator, short
    )
    return replace(grid, annotation=(int(gct[2]), int(gct[1]))) if gct else grid


def cells_of(rows: list[Row], lengths: np.ndarray) -> pa.ListArray:
    """Split at each SEP, into buffers of the right size. Empties `rows` as it goes."""
    size = sum(len(text if text.isascii() else text.encode()) for _, text in rows)
    # Small offsets halve the memory, as long as the text fits in 2 GB.
    kind, offset = (pa.string(), np.int32) if size < 2**31 else (pa.large_string(), np.int64)
    firsts, ends = np.append(0, lengths.cumsum()), np.zeros(lengths.sum() + 1, offset)
    letters = np.empty(size, np.uint8)
    for own in row_blocks(len(rows), lengths.max()):
        texts = [text for _, text in rows[own]]
        rows[own] = [(0, "")] * len(texts)
        marked = np.frombuffer(SEP.join([*texts, ""]).encode(), np.uint8)
        is_mark, first = marked == ord(SEP), firsts[own.start]
        places, start = np.flatnonzero(is_mark), ends[first]
        ends[first + 1 :][: len(places)] = start + places - np.arange(len(places))
        letters[start : ends[first + len(places)]] = marked[~is_mark]
    cells = pa.Array.from_buffers(kind, len(ends) - 1, [None, *map(pa.py_buffer, (ends, letters))])
    return pa.ListArray.from_arrays(firsts, cells)


def require_whole(grid: Grid) -> Grid:
    if grid.width < 2:
        raise InputError(
            f"{grid.path} has only one column. Separate ids and values with tabs, commas or "
            "semicolons."
        )
    if grid.short_line:
        raise InputError(
            f"{grid.path}, line {grid.short_line} has fewer than the table's {grid.width:,} cells. "
            "If the file was cut short, copy it again; otherwise complete or delete the line."
        )
    return grid


def used_width(text: str) -> int:
    return text.rstrip().count(SEP) + 1  # Python counts SEP as white space.


def results_section(rows: list[Row]) -> list[Row]:
    """QuantStudio's text export has several tables, each under a title such as `[Results]`."""
    titles = [at for at, (_, text) in enumerate(rows) if text.startswith("[")]
    for start, stop in pairwise([*titles, len(rows)]):
        if rows[start][1].strip() == "[Results]":
            return rows[start + 1 : stop]
    return rows


def from_header(rows: list[Row], path: Path) -> tuple[list[str], list[Row]]:
    """The header, as wide as the table, and the rows from it on, less blanks and comments."""
    rows = results_section(rows)
    first = next((at for at, (_, text) in enumerate(rows) if text.strip()[:1] not in "#"), 0)
    starts = (text.split(SEP, 1000)[:1000] for _, text in rows[: first + HEAD_ROWS])
    head = [[cell.strip() for cell in cells] for cells in starts]
    if not any(map(any, head)):
        raise InputError(f"{path} is empty, or holds no table. Export the table again.")
    start = header_row(head)
    body = [row for row in rows[start + 1 :] if row[1].strip()]
    body = [row for row in body if not row[1].startswith(("# ", "#q2:"))]
    header, named = [tidy(cell) for cell in rows[start][1].split(SEP)], used_width(rows[start][1])
    widest = max((used_width(text) for _, text in body[:HEAD_ROWS]), default=0)
    lengths = [text.count(SEP) + 1 for _, text in body[:HEAD_ROWS]] or [0]
    # R leaves out the cell above its row names.
    if median_low(lengths) == len(header) + 1 and widest == named + 1:
        header = ["", *header]
    return header[: max(named, widest)], [rows[start], *body]


def parquet_grid(path: Path, content: bytes | None) -> Grid:
    import pyarrow.parquet as pq

    try:
        with path.open("rb") if content is None else pa.BufferReader(content) as file:
            parquet = pq.ParquetFile(file)
            check_size(path, parquet.metadata.num_rows, parquet.metadata.num_columns)
            table = parquet.read(use_threads=False)
        table.validate(full=True)
        # pandas stores its index last.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        names = table.column_names
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). {FORMATS}") from None
    order = np.argsort([name not in index for name in names], kind="stable")
    header = ["" if names[at].startswith("__index_level_") else names[at] for at in order]
    return replace(typed_grid(path, table, header), columns=order)


def typed_grid(path: Path, table: pa.Table, header: list[str]) -> Grid:
    if not table.num_rows or not header or any(map(pa.types.is_nested, table.schema.types)):
        raise InputError(f"{path} is empty, or has lists in its cells. Export the table again.")
    check_size(path, *table.shape)
    lines = np.arange(table.num_rows + 1)
    return Grid(path, list(map(tidy, header)), table, lines - 1, np.arange(len(header)), lines)
