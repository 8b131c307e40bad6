"""95% intervals that allow for overlapping training sets."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from genequorum.outcome import Outcome, Prediction
from genequorum.seeds import stream

Z = ndtri(0.975)
# How much more a cross-validated mean varies than one over independent samples, about.
OVERLAP = 1.6
RESAMPLES = 200
LIMITS = {
    "mcc": (-1, 1),
    "spearman": (-1, 1),
    "r2": (-np.inf, 1),
    "rmse": (0, np.inf),
    "mae": (0, np.inf),
}
Bounds = tuple[float, float]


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
    return LIMITS.get(metric, (0, 1))[0]


def widened(bounds: Bounds, by_cohort: np.ndarray) -> Bounds:
    """With the variance of a mean over cohorts added."""
    between = Z**2 * by_cohort.var(ddof=1) / len(by_cohort) if len(by_cohort) > 1 else 0
    middle, half = np.mean(bounds), np.sqrt(np.ptp(bounds) ** 2 / 4 + between)
    return middle - half, middle + half


def interval(
    metric: str,
    by_fold: np.ndarray,
    folds_per_repeat: int,
    size: float,
    widen: Callable[[Bounds], Bounds] = lambda bounds: bounds,
) -> Bounds:
    """The corrected interval, widened to Wilson's: folds can agree by sharing their patients."""
    (low, high, _), (floor, ceiling) = (
        corrected_test(by_fold, folds_per_repeat),
        LIMITS.get(metric, (0, 1)),
    )
    if np.isfinite(size):
        bounds = wilson(by_fold.mean(), size / OVERLAP, floor)
        low, high = np.fmin(low, bounds[0]), np.fmax(high, bounds[1])
    low, high = np.clip(widen((low, high)), floor, ceiling)
    return low, high


def lone_intervals(
    values: Mapping[str, np.ndarray],
    outcome: Outcome,
    prediction: Prediction,
    groups: np.ndarray,
    seed: int,
) -> dict[str, np.ndarray]:
    """Lows and highs in one cohort: Wilson's for a share, else by resampling its patients."""
    sizes = {metric: outcome.effective_size(metric, groups) for metric in values}
    rng, member, resampled = (
        stream(seed, "resampling"),
        np.unique(groups, return_inverse=True)[1],
        [],
    )
    for _ in range(RESAMPLES * np.isnan([*sizes.values()]).any()):
        times = np.bincount(
            rng.integers(member.max() + 1, size=member.max() + 1), minlength=member.max() + 1
        )
        own = np.arange(len(member)).repeat(times[member])
        drawn = Prediction(prediction.decisions[..., own], prediction.scores[..., own, :])
        resampled.append(outcome.take(own).metrics(drawn))
    found = {}
    for metric, value in values.items():
        if np.isfinite(sizes[metric]):
            found[metric] = np.array(np.vectorize(wilson)(value, sizes[metric], floor_of(metric)))
        else:
            draws = [own[metric] for own in resampled if np.isfinite(own[metric]).all()] or [
                value * np.nan
            ]
            found[metric] = (
                np.quantile(draws, [0.025, 0.975], axis=0) - np.median(draws, axis=0) + value
            )
            found[metric] = found[metric].clip(*LIMITS.get(metric, (0, 1)))
    return found
