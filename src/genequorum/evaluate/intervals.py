"""95% intervals that allow for overlapping training sets."""

import numpy as np
from scipy.stats import norm, t

Z = norm.ppf(0.975)
# How much more a cross-validated mean varies than one over independent samples, about.
OVERLAP = 1.6


def corrected_error(by_fold: np.ndarray, folds_per_repeat: int) -> tuple[float, int]:
    """Nadeau and Bengio's standard error of a mean over folds, with its degrees of freedom."""
    known = by_fold[~np.isnan(by_fold)]
    if len(known) < 2:
        return np.nan, 1
    inflation = 1 / len(known) + 1 / (folds_per_repeat - 1)
    return float(np.sqrt(inflation * known.var(ddof=1))), len(known) - 1


def corrected_test(
    value: float, by_fold: np.ndarray, folds_per_repeat: int
) -> tuple[float, float, float]:
    """The interval around `value`, and the two-sided p-value against zero."""
    error, freedom = corrected_error(by_fold, folds_per_repeat)
    half = t.ppf(0.975, freedom) * error
    p_value = 2 * t.sf(abs(value) / max(error, 1e-12), freedom)
    return value - half, value + half, p_value


def wilson(value: float, size: float) -> tuple[float, float]:
    spread = Z**2 / size
    half = np.sqrt(spread * value * (1 - value) + spread**2 / 4)
    return (value + spread / 2 - half) / (1 + spread), (value + spread / 2 + half) / (1 + spread)


def effective_size(metric: str, patients: np.ndarray, positive: int | None) -> float:
    """The number of coin tosses that a metric is as uncertain as, given patients per class."""
    balanced = len(patients) ** 2 / (1 / patients).sum()
    if metric == "auc":
        return 0.75 * balanced  # matches the Mann-Whitney variance at 0.5
    if metric == "accuracy":
        return patients.sum()
    if positive is not None and metric in ("sensitivity", "specificity"):
        return patients[positive if metric == "sensitivity" else 1 - positive]
    return balanced


def interval(
    metric: str, value: float, by_fold: np.ndarray, folds_per_repeat: int, size: float
) -> tuple[float, float]:
    """The corrected interval, widened to Wilson's: folds that all score 1 prove little."""
    low, high, _ = corrected_test(value, by_fold, folds_per_repeat)
    floor = -1.0 if metric == "mcc" else 0.0
    pooled = np.isnan(by_fold).any()
    share = np.clip((value - floor) / (1 - floor), 0, 1)
    bounds = floor + (1 - floor) * np.array(wilson(share, size / OVERLAP if pooled else size))
    return max(np.fmin(low, bounds[0]), floor), min(np.fmax(high, bounds[1]), 1.0)
