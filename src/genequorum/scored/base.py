"""What survival and a measured value share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from genequorum.outcome import STRATA, SubsetLosses
from genequorum.search.fitness import make_criterion
from genequorum.splits.cohorts import mean_weights
from genequorum.splits.scaling import Scaling


class OneScore(ABC):
    kind: ClassVar[str]
    cohorts: np.ndarray

    @property
    @abstractmethod
    def penalty(self) -> float:
        """Of the ridge, on standardised genes."""

    @abstractmethod
    def take(self, samples: np.ndarray) -> Self: ...

    @abstractmethod
    def derivatives(
        self, values: np.ndarray, crossed: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log likelihood's slope and curvature in each gene's weight, where all are zero.

        With `crossed`, the curvature is genes x genes.
        """

    @abstractmethod
    def misfits(self, scores: np.ndarray) -> np.ndarray:
        """For each row of subsets x samples, a loss that is 0.5 where all scores are zero."""

    @abstractmethod
    def ordering(self) -> tuple[np.ndarray, np.ndarray]:
        """Times and events: a sample with an event should outscore those with a later time."""

    @property
    def names(self) -> np.ndarray:
        return np.array(STRATA[self.kind])

    @cached_property
    def _ordering(self) -> tuple[np.ndarray, np.ndarray]:
        return self.ordering()

    def levelling(self) -> np.ndarray:
        return mean_weights(self.cohorts)

    def from_linear(self, predictors: np.ndarray) -> np.ndarray:
        return predictors

    def screen(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """The score statistic."""
        slopes, curvatures = self.derivatives(values)
        yield slopes / np.sqrt(np.maximum(curvatures, 1e-12))

    def changes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As if the outcome were two halves, whose difference gave the same statistic."""
        scaling, (statistics,) = Scaling.fit(values), self.screen(values)
        half = statistics * scaling.deviation / np.sqrt(values.shape[1])
        return scaling.mean + np.outer([-1, 1], half), np.where(half != 0, scaling.deviation, 0)

    def subset_losses(
        self, values: np.ndarray, folds: np.ndarray, fitness: Any, loss: str, seed: int, **own: Any
    ) -> SubsetLosses:
        return make_criterion(self.kind, fitness, values, self, folds, **own)

    def concordance(self, scores: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from genequorum.scored.concordance import ordered_pairs  # Numba, which few callers need

        times, events = self._ordering
        return ordered_pairs(scores[..., 0], times[order], events[order])
