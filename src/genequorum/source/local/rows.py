"""The rows of a text file or workbook, as text cells with their line numbers."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from genequorum.decoding import decode
from genequorum.errors import InputError

Row = tuple[int, list[str]]
HEAD_ROWS = 60
"""How many rows are looked at to work out a table's layout."""
MAX_LINE = 100_000_000
SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1": "parquet",
    b"\x89HDF": "h5ad",
}
CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
END = "\uffff"
FORMATS = "Save the table as CSV or TSV (UTF-8, gzipped or not), xlsx or Parquet."


def file_kind(path: Path) -> str:
    """By content, because browsers and people rename files."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    return next((kind for mark, kind in SIGNATURES.items() if start.startswith(mark)), "text")


@contextmanager
def open_rows(path: Path) -> Iterator[tuple[Iterator[Row], str]]:
    """Yield the rows and their separator, which is blank for a workbook."""
    kind = file_kind(path)
    try:
        if kind == "workbook":
            yield sheet_rows(path), ""
            return
        with (gzip.open if kind == "gzip" else open)(path, "rb") as file:
            encoding = encoding_of(file.read(4_000_000), path)
            file.seek(0)
            with io.TextIOWrapper(file, encoding) as text:
                yield text_rows(iter(lambda: text.readline(MAX_LINE), ""), path)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Copy it again.") from None
    except (UnicodeError, CalamineError) as error:
        raise InputError(f"{path} cannot be read ({error}). {FORMATS}") from None


def encoding_of(start: bytes, path: Path) -> str:
    whole_lines = start.rpartition(b"\n")[0] if len(start) == 4_000_000 else start
    match = decode(whole_lines)
    if match is None or len(CONTROL.findall(str(match)[:10_000])) > 3 + len(start[:10_000]) / 50:
        raise InputError(f"{path} is not a table in a known format or encoding. {FORMATS}")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def text_rows(lines: Iterator[str], path: Path) -> tuple[Iterator[Row], str]:
    head = list(islice(lines, HEAD_ROWS))
    if head and head[0].lstrip().lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError(f"{path} is a web page or XML, not a table. {FORMATS}")
    separator = separator_of(head)
    return split_lines(chain(head, lines), separator, path), separator


def separator_of(lines: list[str]) -> str:
    """The separator that gives most lines the same number of cells."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines

    def agreeing(separator: str) -> int:
        unquoted = ("".join(line.split('"')[::2]) for line in lines)
        widths = Counter(line.count(separator) for line in unquoted)
        return max((count for width, count in widths.items() if width), default=0)

    best = max("\t;,|", key=agreeing)
    return " " if agreeing(" ") > 2 * agreeing(best) + 1 or not agreeing(best) else best


def split_lines(lines: Iterator[str], separator: str, path: Path) -> Iterator[Row]:
    for number, line in (numbered := enumerate(lines, 1)):
        if len(line) >= MAX_LINE:
            raise InputError(f"{path}, line {number} is over {MAX_LINE:,} characters. {FORMATS}")
        if line.startswith("```"):
            continue
        if '"' not in line:
            yield number, line.split() if separator == " " else line.rstrip("\n").split(separator)
            continue
        # A quoted cell may hold line breaks, so the reader may take further lines.
        rest = chain([line], (later for _, later in numbered), [END])
        try:
            cells = next(csv.reader(rest, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [END]
        if cells[-1].endswith(END):
            raise InputError(f'{path}, line {number} opens a quote (") and never closes it.')
        yield number, cells


def sheet_rows(path: Path) -> Iterator[Row]:
    """The first sheet that holds a table."""
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height > 1 and sheet.width > 1:
            for number, cells in enumerate(sheet.iter_rows(), 1):
                yield number, [cell_text(cell) for cell in cells]
            return


def cell_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
