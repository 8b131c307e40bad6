"""A table's body as HTML. A template would take seconds over thousands of patients."""

from html import escape
from typing import Any

import pandas as pd

LONG = 30  # a cell with more letters may wrap


def cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.0005 and abs(value) > 1e-9 else f"{value:z.3f}"
    return str(value)


def is_numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


def column_cells(column: pd.Series, shaded: bool) -> list[str]:
    texts = [escape(cell(value)) for value in column.tolist()]
    if shaded and column.dtype == float:
        return [f'<td class=n style="--score:{text or 0}">{text}' for text in texts]
    if is_numeric(column):
        return [f"<td class=n>{text}" for text in texts]
    return [f"<td class=long>{text}" if len(text) > LONG else f"<td>{text}" for text in texts]


def body(table: pd.DataFrame, shaded: bool = False) -> str:
    """Every cell is escaped."""
    columns = [column_cells(column, shaded) for _, column in table.items()]
    return "\n".join(f"<tr>{''.join(row)}" for row in zip(*columns, strict=True))
