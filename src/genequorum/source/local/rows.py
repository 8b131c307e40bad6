"""The rows of a text file or workbook, each with its line number and its cells joined by `SEP`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import chain, islice
from pathlib import Path

from genequorum.errors import InputError
from genequorum.source.local.long_layouts import instrument_of

Row = tuple[int, str]
SEP, END = "\x1f", "\uffff"
HEAD_ROWS = 60
"""How many rows are looked at to work out a table's layout."""
FORMATS = "Save the table as CSV or TSV (UTF-8, gzipped or not), xlsx or Parquet."


def text_rows(text: str, path: Path) -> tuple[list[Row], str]:
    """The rows, and the separator that the file has."""
    if len(re.findall("[\x00-\x08\x0e-\x1f]", text[:10_000])) > 3 + len(text[:10_000]) / 50:
        raise InputError(f"{path} is not a table in a known format. {FORMATS}")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    separator = separator_of(lines)
    return list(unquoted(lines, separator, path)), separator


def separator_of(lines: list[str]) -> str:
    """The separator that gives most lines the same number of cells."""
    plain = (line for line in lines if line.strip() and not line.startswith(("#", "* ")))
    head = ["".join(line.split('"')[::2]) for line in [*islice(plain, HEAD_ROWS)] or lines]

    def agreeing(separator: str) -> int:
        widths = Counter(line.count(separator) for line in head)
        return max((count for width, count in widths.items() if width), default=0)

    best = max("\t;,|", key=agreeing)
    return " " if agreeing(" ") > 2 * agreeing(best) + 1 or not agreeing(best) else best


def unquoted(lines: list[str], separator: str, path: Path) -> Iterator[Row]:
    for number, line in (numbered := enumerate(lines, 1)):
        if '"' in line:
            # A quoted cell may hold line breaks, so the reader may take further lines.
            rest = chain([line + "\n"], (later + "\n" for _, later in numbered), [END])
            try:
                line = SEP.join(next(csv.reader(rest, delimiter=separator, skipinitialspace=True)))
            except csv.Error:
                line = END
            if line.endswith(END):
                raise InputError(f'{path}, line {number} opens a quote (") and never closes it.')
            yield number, line
        elif not line.startswith("```"):
            yield (
                number,
                SEP.join(line.split()) if separator == " " else line.replace(separator, SEP),
            )


def sheet_rows(content: bytes, path: Path) -> list[Row]:
    """The first sheet that holds a table, unless a qPCR instrument wrote one of results."""
    from python_calamine import CalamineError, CalamineWorkbook

    def rows_of(name: str) -> list[Row]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.iter_rows() if sheet.height > 1 and sheet.width > 1 else []
        return list(enumerate((SEP.join(map(cell_text, row)) for row in rows), 1))

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = (rows for rows in map(rows_of, workbook.sheet_names) if rows)
        results = rows_of("Results") if "Results" in workbook.sheet_names[1:] else []
        of_instrument = any(instrument_of(text.split(SEP)) for _, text in results[:HEAD_ROWS])
        return results if of_instrument else next(tables, [])
    except CalamineError as error:
        raise InputError(f"{path} cannot be read ({error}). {FORMATS}") from None


def cell_text(cell: object) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
