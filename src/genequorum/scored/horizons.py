"""Scores of predicted survival at fixed times, weighted for censoring (Graf 1999; Uno 2007)."""

from typing import Any

import numpy as np
from scipy.stats import CensoredData, ecdf


def kaplan_meier(times: np.ndarray, events: np.ndarray) -> Any:
    """SciPy's survival function, with `evaluate` and `confidence_interval`."""
    return ecdf(CensoredData.right_censored(times, ~events)).sf


def horizon_metrics(
    times: np.ndarray, events: np.ndarray, horizons: np.ndarray, scores: np.ndarray
) -> dict[str, np.ndarray]:
    """`scores` is (..., samples, the risk and the survival at each horizon)."""
    # At a tied time, events come before censoring.
    followed = kaplan_meier(np.where(events, times, np.nextafter(times, np.inf)), ~events).evaluate
    aucs, briers, risks = {}, {}, scores[..., 0]
    for at, horizon in enumerate(horizons, 1):
        cases, alive, blank = (
            events & (times <= horizon),
            times > horizon,
            np.full(risks.shape[:-1], np.nan),
        )
        names = (f"auc_at_{horizon:g}", f"brier_at_{horizon:g}")
        aucs[names[0]] = briers[names[1]] = blank
        if not alive.any():
            continue
        weights = 1 / followed(times[cases])
        errors = scores[..., cases, at] ** 2 @ weights
        errors += ((1 - scores[..., alive, at]) ** 2).sum(axis=-1) / followed(
            np.nextafter(horizon, np.inf)
        )
        briers[names[1]] = errors / len(times)
        if cases.any():
            rows = risks.reshape(-1, len(times))
            below = [
                sum(
                    np.searchsorted(np.sort(own[alive]), own[cases], side)
                    for side in ("left", "right")
                )
                for own in rows
            ]
            aucs[names[0]] = (below @ weights).reshape(blank.shape) / (
                2 * weights.sum() * alive.sum()
            )
    return aucs | briers
