"""The tables as one workbook."""

from collections.abc import Mapping

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from genequorum.artifacts import FilePath, atomic

MOST_ROWS = 50_000  # the TSV files hold the rest


def write_column(sheet: Worksheet, column: int, cells: pd.Series) -> None:
    """Each type by its own method: `write` is slower, and would take some text for a formula."""
    writers = {bool: sheet.write_boolean, str: sheet.write_string}
    for row, cell in enumerate(cells.tolist(), 1):
        if cell == cell and cell != "":
            writers.get(type(cell), sheet.write_number)(row, column, cell)


def write_workbook(path: FilePath, tables: Mapping[str, pd.DataFrame]) -> None:
    with atomic(path) as scratch, Workbook(scratch, {"nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            for column, (heading, cells) in enumerate(table.head(MOST_ROWS).items()):
                sheet.write_string(0, column, heading, bold)
                write_column(sheet, column, cells)
            if len(table) > MOST_ROWS:
                sheet.write(MOST_ROWS + 1, 0, f"Cut short: {name}.tsv has all {len(table):,} rows.")
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, min(len(table), MOST_ROWS), len(table.columns) - 1)
            sheet.set_column(0, len(table.columns) - 1, 16)
