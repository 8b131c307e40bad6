"""Cox's partial likelihood, with Efron's rule for ties and risk sets within each cohort.

Libraries refit too slowly for a screen of every gene in every fold, or for a search.
"""

import numpy as np

BLOCK = 256  # genes at a time, to stay in the processor's cache
MOST_STEPS = 50


class RiskSets:
    """All vectors have the samples, or the events, on their last axis."""

    def __init__(self, times: np.ndarray, events: np.ndarray, cohorts: np.ndarray) -> None:
        # Latest first, so that a risk set is a run from its cohort's start to its last tied event.
        self.order = np.lexsort((events, -times, cohorts))
        self.events, places = events, np.flatnonzero(events[self.order])
        keys = np.column_stack([cohorts, times])[self.order[places]]
        fresh = np.ones(len(places), bool)
        fresh[1:] = (keys[1:] != keys[:-1]).any(axis=1)
        tie = fresh.cumsum() - 1
        counts, self.tied_from = np.bincount(tie)[tie], places[fresh][tie]
        self.start = np.searchsorted(cohorts[self.order], keys[:, 0])
        self.end, self.times = self.tied_from + counts, keys[:, 1]
        self.gone = (places - self.tied_from) / counts
        """For each event, the share of its tied events that Efron takes as past."""

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum over each event's risk set."""
        running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        np.cumsum(values[..., self.order], axis=-1, dtype=float, out=running[..., 1:])
        end, start, tied = (running[..., at] for at in (self.end, self.start, self.tied_from))
        return end - start - self.gone * (end - tied)

    def shares(self, by_event: np.ndarray) -> np.ndarray:
        """For each sample, the sum over the events that it was at risk for."""
        size, left = len(self.order) + 1, self.gone * by_event
        steps = np.bincount(self.start, by_event, size) - np.bincount(self.tied_from, left, size)
        steps -= np.bincount(self.end, by_event - left, size)
        found = np.empty(size - 1)
        found[self.order] = steps.cumsum()[:-1]
        return found

    def log_likelihood(self, scores: np.ndarray) -> np.ndarray:
        scores = (scores - scores.mean(axis=-1, keepdims=True)).clip(-15, 15)
        return scores @ self.events - np.log(self.totals(np.exp(scores))).sum(axis=-1)

    def hazards(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each sample's relative risk, each event's baseline hazard, and expected events."""
        risks = np.exp(scores.clip(-15, 15))
        steps = 1 / self.totals(risks)
        return risks, steps, risks * self.shares(steps)

    def derivatives(
        self, values: np.ndarray, scores: np.ndarray, crossed: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The score and the information of each gene, or with `crossed` of each pair."""
        risks, steps, expected = self.hazards(scores)
        slopes, curvatures = np.zeros((2, len(values)))
        for start in range(0, len(values), size := max(len(values), 1) if crossed else BLOCK):
            rows = slice(start, start + size)
            block = values[rows] - values[rows].mean(axis=1, keepdims=True, dtype=float)
            means = self.totals(block * risks) * steps
            slopes[rows] = block @ (self.events - expected)
            if crossed:
                return slopes, (block * expected) @ block.T - means @ means.T
            curvatures[rows] = block**2 @ expected - (means**2).sum(axis=1)
        return slopes, curvatures


def fit_cox(values: np.ndarray, risk_sets: RiskSets, penalty: float) -> np.ndarray:
    """Ridge weights of genes x samples, by Newton's method."""
    if len(values) > values.shape[1]:  # the weights lie in the span of the samples
        basis, within = np.linalg.qr(values)
        return basis @ fit_cox(within, risk_sets, penalty)

    def merit(weights: np.ndarray) -> float:
        return risk_sets.log_likelihood(weights @ values) - penalty * weights @ weights / 2

    weights = np.zeros(len(values))
    for _ in range(MOST_STEPS * bool(len(values))):
        slopes, curvature = risk_sets.derivatives(values, weights @ values, crossed=True)
        step = np.linalg.solve(
            curvature + penalty * np.eye(len(values)), slopes - penalty * weights
        )
        reached = merit(weights)
        while np.abs(step).max() > 1e-3 and merit(weights + step) < reached:
            step /= 2
        weights += step
        if np.abs(step).max() < 1e-5:
            break
    return weights
