"""Clinical columns as numbers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genequorum.cohort.patients import column
from genequorum.errors import InputError
from genequorum.names import UNKNOWN, listed, name_key, spellings

Coding = Mapping[str, Sequence[str]]
"""Each covariate's categories. A number has none."""
MOST_CATEGORIES = 50
STAGE = r"(?:stage|grade|[pc]?[tng])?(0|iv|i{1,3}|[1-4]|x)(?:[a-d](?:\d|i{1,2})?)?"
ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "x": ""}


def blank_cells(cells: pd.Series) -> pd.Series:
    return cells.map(name_key).isin(UNKNOWN)


def numbers_in(cells: pd.Series) -> pd.Series:
    """NaN for a cell that holds no number. A decimal comma is read as a point."""
    text = cells.str.replace("−", "-")
    # 1,250 alone could be either, but not beside 980 and no other kind of comma.
    grouped = text.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
    large = text.str.fullmatch(r"-?(\d{3}(\.\d+)?|.*,.*[,.].*)")
    thousands = (grouped == text.str.contains(",")).all() and large.any()
    numbers = pd.to_numeric(text.str.replace(",", "" if thousands else "."), errors="coerce")
    return numbers.astype(float).replace([np.inf, -np.inf], np.nan)


def as_numbers(cells: pd.Series) -> pd.Series | None:
    """The column as numbers with NaN for blanks, or None if it holds other text."""
    numbers = numbers_in(cells)
    return numbers if (numbers.notna() | blank_cells(cells)).all() else None


def with_stages_as_numbers(cells: pd.Series) -> pd.Series:
    """Stage IIIA, T3 and G3 become 3. An indicator for each substage would lose their order."""
    stages = cells.map(name_key).str.extract(f"^{STAGE}$")[0]
    if not (stages.notna() | blank_cells(cells)).all() or as_numbers(cells) is not None:
        return cells
    return stages.fillna("").replace(ROMAN).rename(cells.name)


def coding_of(table: pd.DataFrame, names: Sequence[str]) -> Coding:
    coding = {}
    for cells in (column(table, name, "the sample table") for name in names):
        cells = with_stages_as_numbers(cells)
        written = spellings(cells[~blank_cells(cells)]) if as_numbers(cells) is None else {}
        words = [text for key, text in written.items() if pd.isna(pd.to_numeric(key, "coerce"))]
        if len(written) > MOST_CATEGORIES or len(written) - len(words) > max(10, len(words)):
            raise InputError(
                f"The covariate {cells.name!r} has {len(written)} different entries, some of them "
                f"text ({listed(words)}). Make it all numbers, or a few categories."
            )
        coding[str(cells.name)] = [written[key] for key in sorted(written)]
    return coding


def check_categories(cohorts: Mapping[str, pd.DataFrame], name: str) -> None:
    """M and F in one cohort, beside male and female, would predict nothing once it is left out."""
    found = {own: next(iter(coding_of(table, [name]).values())) for own, table in cohorts.items()}
    for cohort, written in found.items():
        others = spellings(text for own in found if own != cohort for text in found[own])
        if len(written) > 1 and others and others.keys().isdisjoint(map(name_key, written)):
            raise InputError(
                f"The covariate {name!r} holds {listed(written)} in cohort {cohort!r}, and "
                f"{listed(others.values())} in the others. Write its categories alike in all."
            )


def nearest_reading(cells: pd.Series, mean: float) -> pd.Series:
    """One patient's 1,250 is read in the way that lies nearer to the training `mean`."""
    doubtful = cells.str.fullmatch(r"[1-9]\d{0,2},\d{3}")
    small = numbers_in(cells.str.replace(",", "."))
    return numbers_in(cells).mask(doubtful, small.mask(small * 1000**0.5 < mean, 1000 * small))


def encode(table: pd.DataFrame, coding: Coding, means: Sequence[float] = ()) -> np.ndarray:
    """Features x samples, with NaN for blanks. Text becomes an indicator for each category.

    A trained model gives the `means` of its features.
    """
    where = "the sample table"
    features = [np.zeros((0, len(table)))]
    for name, categories in coding.items():
        cells = column(table, name, where)
        if categories:
            own = np.array([cells.map(name_key) == name_key(text) for text in categories], float)
            own[:, ~own.any(axis=0)] = np.nan
        else:
            cells = with_stages_as_numbers(cells)
            at = sum(map(len, features))
            numbers = nearest_reading(cells, means[at]) if means else numbers_in(cells)
            own = numbers.to_numpy()[None]
        if len(unread := cells[np.isnan(own[0]) & ~blank_cells(cells)].unique()):
            wanted = f"one of {listed(categories, 20)}" if categories else "a number"
            raise InputError(
                f"Column {name!r} of {where} holds {listed(unread)}, but the model needs {wanted}."
            )
        features.append(own)
    return np.vstack(features, dtype=np.float32)


def read_covariates(columns: str, names: Sequence[str], samples: np.ndarray) -> np.ndarray:
    table = pd.read_parquet(columns).iloc[samples]
    return encode(table, coding_of(table, names))
