"""The tables as one workbook."""

from collections.abc import Mapping

import pandas as pd
from xlsxwriter import Workbook

from genequorum.artifacts import FilePath, atomic

MOST_ROWS = 50_000  # the TSV files hold the rest


def write_workbook(path: FilePath, tables: Mapping[str, pd.DataFrame]) -> None:
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with atomic(path) as scratch, Workbook(scratch, as_text) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            # XlsxWriter would otherwise take `{=...}` for an array formula, whatever the options.
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            sheet.write_row(0, 0, list(table.columns), bold)
            shown = table.head(MOST_ROWS).astype(object)
            for row, cells in enumerate(shown.where(shown.notna(), None).to_numpy(), 1):
                sheet.write_row(row, 0, cells)
            if len(table) > MOST_ROWS:
                sheet.write(MOST_ROWS + 1, 0, f"Cut short: {name}.tsv has all {len(table):,} rows.")
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(shown), len(table.columns) - 1)
            sheet.set_column(0, len(table.columns) - 1, 16)
