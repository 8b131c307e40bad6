"""Clinical columns as numbers."""

import numpy as np
import pandas as pd

from genequorum.names import UNKNOWN, name_key


def blank_cells(column: pd.Series) -> pd.Series:
    return column.map(name_key).isin(UNKNOWN)


def as_numbers(column: pd.Series) -> pd.Series | None:
    """The column as numbers with NaN for blanks, or None if it holds other text."""
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)
    return numbers if (np.isfinite(numbers) | blank_cells(column)).all() else None


def encode_covariates(columns: pd.DataFrame) -> np.ndarray:
    """Features x samples. Text becomes one indicator for each value."""
    features = []
    for _, column in columns.items():
        numbers = as_numbers(column)
        indicators = pd.get_dummies(column.map(name_key))
        features.append(indicators if numbers is None else numbers.to_frame())
    return pd.concat(features, axis=1).to_numpy(dtype=np.float32).T
