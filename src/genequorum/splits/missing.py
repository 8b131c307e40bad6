"""What stands in for a missing value. Rows are genes."""

import numpy as np

from genequorum.outcome import Outcome, association

NEIGHBOURS = 3
FEWEST_GAPS = 3
TELLING = 4.0  # the t statistic beyond which a gene's gaps follow the outcome


def rows_with_gaps(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.isnan(values @ np.ones(values.shape[1], values.dtype)))


def fill(values: np.ndarray, fills: np.ndarray) -> np.ndarray:
    gaps = np.isnan(values)
    return np.where(gaps, fills[:, None].astype(values.dtype), values) if gaps.any() else values


def typical_values(values: np.ndarray, method: str = "median") -> np.ndarray:
    """Zero for a gene without any value."""
    if method == "mode":
        tallies = (np.unique(row[~np.isnan(row)], return_counts=True) for row in values)
        return np.array([seen[counts.argmax()] if len(seen) else 0 for seen, counts in tallies])
    ordered, seen = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ordered, np.hstack([(seen - 1) // 2, seen // 2]), axis=1)
    return np.nan_to_num(middle.mean(axis=1))


def with_medians(values: np.ndarray) -> np.ndarray:
    """Filled without reading any outcome."""
    return fill(values, typical_values(values)) if np.isnan(values).any() else values


def telling_gaps(gaps: np.ndarray, outcome: Outcome) -> np.ndarray:
    """The genes that go undetected with the outcome, such as a protein that no control has."""
    return (gaps.sum(axis=1) >= FEWEST_GAPS) & (association(gaps, outcome) > TELLING)


def below_detection(values: np.ndarray) -> np.ndarray:
    spread = np.nanstd(values, axis=1)
    return np.nanmin(values, axis=1) - 2 * np.where(spread > 0, spread, 0.5)


def from_neighbours(values: np.ndarray) -> np.ndarray:
    from sklearn.impute import KNNImputer  # slow to import, and seldom needed

    imputer = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
    return imputer.fit_transform(values.T).T.astype(values.dtype, order="C")
