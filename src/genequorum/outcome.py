"""What is predicted. Splits, searches, votes, fits and tests know an outcome only by this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from genequorum.blocks import by_rows

SubsetLosses = Callable[[np.ndarray, Callable[[], np.ndarray]], Iterable[float]]
"""The loss of each row of masks. The second argument gives the masks that they came from."""
Regression = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From a linear predictor to each sample's residual and the log likelihood's curvature there."""
BRIDGING_SAMPLES, BRIDGING_DRAWS = 3, 50  # of each class, when an external cohort is scored
NO_GENES = np.zeros(0, dtype=np.int64)
STRATA = {"survival": ["censored", "event"], "value": ["low", "middle", "high"]}


class Prediction(NamedTuple):
    decisions: np.ndarray
    """The class or the risk group."""
    scores: np.ndarray
    """Samples x columns: each class's probability, or the value, or the risk and then the survival
    at each horizon."""


class Learner(Protocol):
    def scores(self, samples: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Calibration(ABC):
    """From a learner's scores to predictions."""

    slope: float
    offsets: np.ndarray
    cutoffs: np.ndarray

    @abstractmethod
    def apply(self, scores: np.ndarray) -> Prediction: ...


class Outcome(Protocol):
    """A frozen dataclass with an entry for each sample. All `values` are genes x samples."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]
    headline: ClassVar[str]
    """The metric that leads the report."""
    chance: ClassVar[float]
    """The headline's value without any information."""

    @property
    def cohorts(self) -> np.ndarray:
        """Samples are only ever compared with those that have the same number here."""

    @property
    def names(self) -> np.ndarray:
        """Of the strata."""

    def take(self, samples: np.ndarray) -> Self:
        """These samples' outcomes, in this order. A reordering is a permutation."""

    @property
    def strata(self) -> np.ndarray:
        """Numbers from 0 that folds and subsamples keep in proportion."""

    @property
    def targets(self) -> np.ndarray:
        """Samples x columns: what a linear model is regressed on."""

    def levelling(self) -> np.ndarray:
        """Samples x cohorts: weights that give a cohort's level, whatever its mix of outcomes."""

    def effects(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Genes x targets in one cohort: a standardised effect, and its standard error."""

    def regressions(self) -> list[Regression]:
        """The generalised linear models that a lasso fits."""

    def from_linear(self, predictors: np.ndarray) -> np.ndarray:
        """A learner's scores, from samples x regressions, or from one score that ranks a pair."""

    def deviance(self, scores: np.ndarray) -> float:
        """Of a learner's uncalibrated scores."""

    def screen(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Each gene's signed statistic, for one contrast after another."""

    def changes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's mean at each level of the outcome, and its deviation within a level."""

    def subset_losses(
        self, values: np.ndarray, folds: np.ndarray, fitness: Any, loss: str, seed: int, **own: Any
    ) -> SubsetLosses:
        """Cross-validate subsets of the centred `values` with a fitness of this outcome."""

    def fit(
        self, samples: np.ndarray, model: str, chosen: Mapping[str, float], seed: int
    ) -> Learner:
        """A deployable learner, from standardised samples x genes."""

    def calibrate(self, balanced: bool, scores: np.ndarray | None = None) -> Calibration:
        """From a learner's out-of-fold scores or, without any, from the outcome alone.

        A `balanced` learner has weighed the strata equally.
        """

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """Each sample's loss once these out-of-fold scores are calibrated."""

    def guess(self, count: int) -> Prediction:
        """The best answer without any gene."""

    def concordance(self, scores: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rightly ordered pairs and all pairs in one cohort, for each target.

        `scores` are those of the samples `order`. Both may have leading axes.
        """

    def metrics(self, prediction: Prediction) -> dict[str, np.ndarray]:
        """Each metric, over any leading axes. NaN where these samples cannot give it."""

    def effective_size(self, metric: str, groups: np.ndarray) -> float:
        """The number of coin tosses that a metric is as uncertain as, or NaN if it is no share."""


def association(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Each row's largest plain t statistic against a target, whatever the other rows hold."""

    def unit(rows: np.ndarray) -> np.ndarray:
        centred = rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-20)

    targets = unit(outcome.targets.T).T
    explained = (by_rows(lambda own: unit(own) @ targets, values) ** 2).max(axis=1)
    return np.sqrt(explained * max(values.shape[1] - 2, 0) / np.maximum(1 - explained, 1e-12))


def concordance(outcome: Outcome, scores: np.ndarray, order: np.ndarray) -> np.ndarray:
    """`Outcome.concordance`, summed over cohorts. An order never moves a sample to another."""
    cohorts = outcome.cohorts[order.reshape(-1, order.shape[-1])[0]]
    parts = (
        np.broadcast_arrays(*outcome.concordance(scores[..., own, :], order[..., own]))
        for own in np.unique(cohorts)[:, None] == cohorts
    )
    return np.sum(list(parts), axis=0)
