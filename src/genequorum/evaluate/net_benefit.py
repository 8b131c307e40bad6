"""Decision curves (Vickers and Elkin 2006): what acting on a predicted risk would gain."""

import numpy as np

THRESHOLDS = np.arange(1, 100) / 100


def risk_among(
    chosen: np.ndarray, times: np.ndarray, events: np.ndarray, horizon: float
) -> np.ndarray:
    """For each row of masks, Kaplan and Meier's chance of an event by the horizon."""
    order = np.lexsort((~events, times))  # at a tied time, events come before censoring
    chosen, counted = chosen[:, order], (events & (times <= horizon))[order]
    at_risk = chosen[:, ::-1].cumsum(axis=1)[:, ::-1]
    return 1 - (1 - chosen[:, counted] / at_risk[:, counted].clip(1)).prod(axis=1)


def net_benefit(
    risks: np.ndarray, events: np.ndarray, times: np.ndarray | None = None, horizon: float = 0
) -> np.ndarray:
    """At each threshold, the true calls less the false ones, weighed by the threshold's odds."""
    called = risks >= THRESHOLDS[:, None]
    share = called.mean(axis=1)
    if times is None:
        true = (called & events).mean(axis=1)
    else:
        true = share * risk_among(called, times, events, horizon)
    return true - (share - true) * THRESHOLDS / (1 - THRESHOLDS)
