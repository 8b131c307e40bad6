"""Clinical columns as numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.artifacts import FilePath
from genequorum.cohort.patients import column
from genequorum.names import UNKNOWN, name_key


def blank_cells(cells: pd.Series) -> pd.Series:
    return cells.map(name_key).isin(UNKNOWN)


def as_numbers(cells: pd.Series) -> pd.Series | None:
    """The column as numbers with NaN for blanks, or None if it holds other text."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    return numbers if (np.isfinite(numbers) | blank_cells(cells)).all() else None


def read_covariates(table: FilePath, names: Sequence[str], samples: np.ndarray) -> np.ndarray:
    """Features x samples. Text becomes one indicator for each value."""
    columns, features = pd.read_parquet(table).iloc[samples], []
    for cells in (column(columns, name, "the sample table") for name in names):
        numbers = as_numbers(cells)
        indicators = pd.get_dummies(cells.map(name_key))
        features.append(indicators if numbers is None else numbers.to_frame())
    return pd.concat(features, axis=1).to_numpy(dtype=np.float32).T
