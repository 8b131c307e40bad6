"""95% intervals that allow for overlapping training sets."""

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

Z = ndtri(0.975)
# How much more a cross-validated mean varies than one over independent samples, about.
OVERLAP = 1.6


def corrected_test(by_fold: np.ndarray, folds_per_repeat: int) -> tuple[float, float, float]:
    """Nadeau and Bengio's interval of a mean over folds, and its two-sided p against zero."""
    if len(by_fold) < 2:
        return np.nan, np.nan, np.nan
    value, freedom = by_fold.mean(), len(by_fold) - 1
    error = np.sqrt((1 / len(by_fold) + 1 / (folds_per_repeat - 1)) * by_fold.var(ddof=1))
    half = stdtrit(freedom, 0.975) * error
    return value - half, value + half, 2 * stdtr(freedom, -abs(value) / max(error, 1e-12))


def wilson(value: float, size: float, floor: float = 0.0) -> tuple[float, float]:
    """For a score that runs from `floor` to 1."""
    share, spread = np.clip((value - floor) / (1 - floor), 0, 1), Z**2 / size
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = floor + (1 - floor) * (share + spread / 2 + np.array([-half, half])) / (1 + spread)
    return min(low, value), max(high, value)


def floor_of(metric: str) -> float:
    return -1.0 if metric == "mcc" else 0.0


def interval(
    metric: str, by_fold: np.ndarray, folds_per_repeat: int, size: float
) -> tuple[float, float]:
    """The corrected interval, widened to Wilson's: folds can agree by sharing their patients."""
    low, high, _ = corrected_test(by_fold, folds_per_repeat)
    bounds = wilson(by_fold.mean(), size / OVERLAP, floor_of(metric))
    return max(np.fmin(low, bounds[0]), floor_of(metric)), min(np.fmax(high, bounds[1]), 1.0)
