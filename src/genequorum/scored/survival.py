"""Right-censored survival, as the rest of the package sees an outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from genequorum.model.calibration import SLOPES, Hazards
from genequorum.model.learners import Linear
from genequorum.outcome import Prediction, Regression
from genequorum.scored.base import OneScore
from genequorum.scored.cox import RiskSets, fit_cox
from genequorum.splits.cohorts import aligned

PENALTY_PER_EVENT = 5.0  # heavy: weights that fit one cohort closely do worse in the next
PAIRS_PER_EVENT = 2.25  # matches the variance of the C-index at 0.5


@dataclass(frozen=True)
class Survival(OneScore):
    times: np.ndarray
    events: np.ndarray
    horizons: np.ndarray
    """The times at which survival is predicted."""
    cohorts: np.ndarray
    kind: ClassVar[str] = "survival"
    headline: ClassVar[str] = "c_index"
    chance: ClassVar[float] = 0.5

    @property
    def penalty(self) -> float:
        return PENALTY_PER_EVENT * max(self.events.sum(), 1)

    def take(self, samples: np.ndarray) -> Self:
        own = {name: getattr(self, name)[samples] for name in ("times", "events", "cohorts")}
        return replace(self, **own)

    @cached_property
    def risk_sets(self) -> RiskSets:
        return RiskSets(self.times, self.events, self.cohorts)

    @property
    def strata(self) -> np.ndarray:
        return self.events.astype(np.int64)

    @cached_property
    def targets(self) -> np.ndarray:
        """Martingale residuals, which are the log-rank scores."""
        return self.working(np.zeros(len(self.times)))[0][:, None].astype(np.float32)

    def ordering(self) -> tuple[np.ndarray, np.ndarray]:
        return self.times, self.events

    def working(self, predictor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        expected = self.risk_sets.hazards(predictor)[2]
        return self.events - expected, expected

    def regressions(self) -> list[Regression]:
        return [self.working]

    def deviance(self, scores: np.ndarray) -> float:
        return -2 * float(self.risk_sets.log_likelihood(scores[:, 0]))

    def derivatives(
        self, values: np.ndarray, crossed: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        return self.risk_sets.derivatives(values, np.zeros(len(self.times)), crossed)

    @cached_property
    def null_likelihood(self) -> float:
        return float(self.risk_sets.log_likelihood(np.zeros(len(self.times))))

    def misfits(self, scores: np.ndarray) -> np.ndarray:
        gains = self.risk_sets.log_likelihood(scores) - self.null_likelihood
        return 1 / (1 + np.exp(2 * gains / max(len(self.risk_sets.end), 1)))

    def effects(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log hazard ratio for one standard deviation."""
        found = []
        for gene in values - values.mean(axis=1, keepdims=True):
            scaled = gene[None] / max(gene.std(), 1e-12)
            weight = fit_cox(scaled, self.risk_sets, 1e-6)
            information = self.risk_sets.derivatives(scaled, weight @ scaled, False)[1]
            found.append((weight, 1 / np.sqrt(np.maximum(information, 1e-12))))
        estimates, errors = np.reshape(found, (-1, 2, 1)).swapaxes(0, 1)
        return estimates, errors

    def fit(
        self, samples: np.ndarray, model: str, chosen: Mapping[str, float], seed: int
    ) -> Linear:
        weights = fit_cox(
            samples.T.astype(float), self.risk_sets, chosen.get("penalty", self.penalty)
        )
        return Linear(weights[None], np.zeros(1))

    def calibrate(self, balanced: bool, scores: np.ndarray | None = None) -> Hazards:
        """The baseline hazard is that of all cohorts together, and the cut-off the median risk."""
        slope, risks = 1.0, np.zeros(len(self.times))
        if scores is not None:
            repeats = aligned(scores.reshape(-1, len(risks)), self)
            spread = max(repeats.std(), 1e-12)
            slopes = [fit_cox(own[None] / spread, self.risk_sets, 0.5) / spread for own in repeats]
            slope, risks = float(np.clip(np.mean(slopes), *SLOPES)), repeats.mean(axis=0)
        together = RiskSets(self.times, self.events, 0 * self.cohorts)
        by_horizon = (together.times <= self.horizons[:, None]) @ together.hazards(slope * risks)[1]
        return Hazards(slope, np.log(by_horizon.clip(1e-12)), np.median(risks, keepdims=True))

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """The squared deviance residuals."""
        own = self.calibrate(True, scores).slope * scores[:, 0]
        residuals, expected = self.working(own)
        return -2 * (residuals + self.events * np.log(expected.clip(1e-12)))

    def guess(self, count: int) -> Prediction:
        return self.calibrate(True).apply(np.zeros((count, 1)))

    def metrics(self, prediction: Prediction) -> dict[str, np.ndarray]:
        from genequorum.scored.horizons import horizon_metrics  # SciPy, which a search can spare

        wins, pairs = self.concordance(prediction.scores, np.arange(len(self.times)))
        found = {"c_index": (wins / np.where(pairs > 0, pairs, np.nan))[..., 0]}
        return found | horizon_metrics(self.times, self.events, self.horizons, prediction.scores)

    def effective_size(self, metric: str, groups: np.ndarray) -> float:
        if metric == "c_index":
            return PAIRS_PER_EVENT * len(np.unique(groups[self.events]))
        kind, _, horizon = metric.partition("_at_")
        if kind != "auc":
            return np.nan
        sides = (self.events & (self.times <= float(horizon)), self.times > float(horizon))
        return 3 / sum(1 / max(len(np.unique(groups[own])), 1) for own in sides)
