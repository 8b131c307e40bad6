"""A measured value, as the rest of the package sees an outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from genequorum.model.calibration import SLOPES, Line
from genequorum.model.fitting import ridge_penalty
from genequorum.model.learners import Linear
from genequorum.outcome import Prediction, Regression
from genequorum.ranks import midranks, thirds
from genequorum.scored.base import OneScore
from genequorum.splits.cohorts import aligned, cohort_masks
from genequorum.splits.scaling import centred_within, unit_rows


@dataclass(frozen=True)
class Value(OneScore):
    """Learners work in standard deviations of the value, and calibration restores its unit."""

    values: np.ndarray
    cohorts: np.ndarray
    kind: ClassVar[str] = "value"
    headline: ClassVar[str] = "spearman"
    chance: ClassVar[float] = 0.0

    @property
    def penalty(self) -> float:
        return ridge_penalty(self.cohorts)

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, values=self.values[samples], cohorts=self.cohorts[samples])

    @cached_property
    def strata(self) -> np.ndarray:
        strata = np.zeros(len(self.values), np.int64)
        for own in cohort_masks(self.cohorts):
            strata[own] = thirds(self.values[own])
        return strata

    @cached_property
    def centred(self) -> np.ndarray:
        return centred_within(self.values[None], self.cohorts)[0]

    @cached_property
    def spread(self) -> float:
        return float(self.centred.std()) or 1.0

    @cached_property
    def standardised(self) -> np.ndarray:
        return self.centred / self.spread

    @property
    def targets(self) -> np.ndarray:
        return self.standardised[:, None].astype(np.float32)

    def ordering(self) -> tuple[np.ndarray, np.ndarray]:
        return -self.values, np.ones(len(self.values), bool)

    def regressions(self) -> list[Regression]:
        return [lambda predictor: (self.standardised - predictor, np.ones(len(predictor)))]

    def deviance(self, scores: np.ndarray) -> float:
        return float(self.misfits(scores.T)[0])

    def derivatives(
        self, values: np.ndarray, crossed: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        centred = centred_within(values, self.cohorts)
        squares = centred @ centred.T if crossed else np.einsum("gs,gs->g", centred, centred)
        return (centred @ self.standardised.astype(centred.dtype)).astype(float), squares.astype(
            float
        )

    def misfits(self, scores: np.ndarray) -> np.ndarray:
        errors = ((self.standardised - centred_within(scores, self.cohorts)) ** 2).mean(axis=1)
        return errors / (1 + errors)

    def effects(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fisher's z of the correlation."""
        correlations = unit_rows(values) @ unit_rows(self.centred[None]).T
        errors = np.full(correlations.shape, max(len(self.values) - 3, 1) ** -0.5)
        return np.arctanh(correlations.clip(-0.9999, 0.9999)), errors

    def fit(
        self, samples: np.ndarray, model: str, chosen: Mapping[str, float], seed: int
    ) -> Linear:
        left, lengths, right = np.linalg.svd(
            centred_within(samples.T.astype(float), self.cohorts), False
        )
        shrunk = lengths / (lengths**2 + chosen.get("penalty", self.penalty))
        weights = left @ (shrunk * (right @ self.standardised))
        return Linear(weights[None], -samples.mean(axis=0, keepdims=True) @ weights)

    def calibrate(self, balanced: bool, scores: np.ndarray | None = None) -> Line:
        slope = 1.0
        if scores is not None:
            own = aligned(scores.reshape(-1, len(self.values)), self)
            own = own - own.mean()
            slope = np.clip((own * self.standardised).mean() / max(own.var(), 1e-12), *SLOPES)
        return Line(float(slope * self.spread), self.values.mean(keepdims=True), np.zeros(1))

    def losses(self, scores: np.ndarray) -> np.ndarray:
        return (self.calibrate(True, scores).apply(scores).scores[:, 0] - self.values) ** 2

    def guess(self, count: int) -> Prediction:
        return self.calibrate(True).apply(np.zeros((count, 1)))

    def metrics(self, prediction: Prediction) -> dict[str, np.ndarray]:
        said, variance = prediction.scores[..., 0], self.values.var() or np.nan
        ranks, truth = (
            midranks(own, -1) - (len(self.values) - 1) / 2 for own in (said, self.values)
        )
        lengths = np.linalg.norm(ranks, axis=-1) * np.linalg.norm(truth)
        squares = ((said - self.values) ** 2).mean(axis=-1)
        return {
            "spearman": ranks @ truth / np.maximum(lengths, 1e-12) + 0 * variance,
            "r2": 1 - squares / variance,
            "rmse": np.sqrt(squares),
            "mae": np.abs(said - self.values).mean(axis=-1),
        }

    def effective_size(self, metric: str, groups: np.ndarray) -> float:
        return len(np.unique(groups)) if metric == "spearman" else np.nan
