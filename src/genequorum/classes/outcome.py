"""Classes, as the rest of the package sees an outcome."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from genequorum.classes.metrics import score
from genequorum.model.calibration import Softmax, cutoff_for, fit_slope
from genequorum.model.fitting import fit_learner, ridge_penalty
from genequorum.model.learners import log_softmax, softmax
from genequorum.outcome import Learner, Prediction, Regression, SubsetLosses
from genequorum.ranks import rank_pairs
from genequorum.search.fitness import CRITERIA, make_criterion, make_fitness
from genequorum.splits.folds import groups_per_class
from genequorum.splits.moments import class_moments
from genequorum.study.recipe import OperatingPoint


def positive_of(classes: Sequence[str], named: str | None) -> int | None:
    """In a pair: the study's positive class if it is one of them, else the later."""
    return int(classes[0] != named) if len(classes) == 2 else None


def logistic(members: np.ndarray, predictor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chances = (1 + np.tanh(predictor / 2)) / 2
    return members - chances, chances * (1 - chances)


@dataclass(frozen=True)
class Classes:
    labels: np.ndarray
    """Each sample's place in `names`."""
    names: np.ndarray
    positive: int | None = None
    """The class that sensitivity and the like refer to. Without one, they are macro averages."""
    recall: tuple[int, float] | None = None
    """A class of a pair, and the share of it that calls should find. Default: equal weights."""
    cohorts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    kind: ClassVar[str] = "classes"
    headline: ClassVar[str] = "auc"
    chance: ClassVar[float] = 0.5

    def __post_init__(self) -> None:
        if not len(self.cohorts):
            object.__setattr__(self, "cohorts", np.zeros(len(self.labels), np.int64))

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, labels=self.labels[samples], cohorts=self.cohorts[samples])

    def with_positive(
        self, named: str | None, point: OperatingPoint | None, macro: bool = False
    ) -> Self:
        """`named` is the study's positive class."""
        positive = positive_of(self.names.tolist(), named)
        return replace(self.aiming_at(point, positive), positive=None if macro else positive)

    def aiming_at(self, point: OperatingPoint | None, positive: int | None) -> Self:
        """Only a pair has a `positive` class, and so an operating point."""
        if point is None or positive is None:
            return self
        if point.sensitivity:
            return replace(self, recall=(positive, point.sensitivity))
        return replace(self, recall=(1 - positive, point.specificity or 0))

    @property
    def strata(self) -> np.ndarray:
        return self.labels

    @property
    def targets(self) -> np.ndarray:
        return np.eye(len(self.names), dtype=np.float32)[self.labels]

    @property
    def priors(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.names)) / len(self.labels)

    def levelling(self) -> np.ndarray:
        """The midpoint of a cohort's class means. Any that it lacks is judged from the others."""
        cohorts, count = np.unique(self.cohorts, return_inverse=True)[1], len(self.names)
        cells, member = np.unique(cohorts * count + self.labels, return_inverse=True)
        known = np.eye(cohorts.max() + 1)
        design = np.hstack([known[cells // count], np.eye(count)[cells % count]])
        # A trace of a penalty on the classes gives whatever is confounded to the cohorts.
        trace = np.diag(np.repeat([0, 1e-7], [len(known), count]))
        levels = np.linalg.solve(design.T @ design + trace, design.T)[: len(known)]
        return (levels / np.bincount(member)).T[member]

    def effects(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Hedges' g, of each class against the rest."""
        found, total = np.full((2, len(values), len(self.names)), np.nan), len(self.labels)
        for label in np.flatnonzero((self.priors > 0) & (self.priors < 1) & (total > 3)):
            means, within = class_moments(values, (self.labels == label).astype(int), 2)
            effect = (means[1] - means[0]) / np.sqrt(np.maximum(within / (total - 2), 1e-12))
            effect *= 1 - 3 / (4 * total - 9)
            share = self.priors[label]
            found[..., label] = effect, np.sqrt((1 / (share * (1 - share)) + effect**2 / 2) / total)
        return found[0], found[1]

    def regressions(self) -> list[Regression]:
        """Each class against the rest."""
        return [partial(logistic, own) for own in self.targets.T[int(len(self.names) == 2) :]]

    def from_linear(self, predictors: np.ndarray) -> np.ndarray:
        both = np.hstack([-predictors, predictors]) if predictors.shape[1] == 1 else predictors
        return log_softmax(-np.logaddexp(0, -both))

    def deviance(self, scores: np.ndarray) -> float:
        return -2 * float((log_softmax(scores).clip(-28) * self.targets).sum())

    def screen(self, values: np.ndarray) -> Iterator[np.ndarray]:
        from genequorum.classes.moderated_t import moderated_t  # SciPy, which a search can spare

        return moderated_t(values, self.labels)

    def changes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means, within = class_moments(values, self.labels, len(self.names))
        return means, np.sqrt(within / max(len(self.labels) - len(means), 1))

    def subset_losses(
        self, values: np.ndarray, folds: np.ndarray, fitness: Any, loss: str, seed: int, **own: Any
    ) -> SubsetLosses:
        from genequorum.search.losses import make_loss  # Numba, which only a search needs

        if isinstance(fitness, str) and fitness in CRITERIA[self.kind]:
            return make_criterion(self.kind, fitness, values, self.labels, **own)
        classifier = make_fitness(fitness, values, self.labels, folds, seed=seed, **own)
        loss_of = make_loss(loss, self.labels, folds)
        return lambda masks, parents: loss_of(*classifier.predict_each(masks, parents)).tolist()

    def fit(
        self, samples: np.ndarray, model: str, chosen: Mapping[str, float], seed: int
    ) -> Learner:
        chosen = {"penalty": ridge_penalty(self.cohorts), **chosen}
        return fit_learner(model, samples, self.labels, len(self.names), chosen, seed)

    def calibrate(self, balanced: bool, scores: np.ndarray | None = None) -> Softmax:
        shares = np.log(np.maximum(self.priors, 1e-12))
        offsets, cutoffs = shares * balanced, shares * (not balanced)
        if scores is None:
            return Softmax(1.0, offsets, cutoffs)
        if self.recall:
            cutoffs = cutoff_for(scores, self.labels, *self.recall)
        return Softmax(fit_slope(scores, self.labels, offsets), offsets, cutoffs)

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """The Brier score, with the classes weighed equally."""
        probabilities = softmax(self.calibrate(True, scores).slope * scores)
        errors = ((probabilities - self.targets) ** 2).sum(axis=1)
        return errors / (len(self.names) * self.priors[self.labels])

    def guess(self, count: int) -> Prediction:
        return Prediction(np.full(count, self.priors.argmax()), np.tile(self.priors, (count, 1)))

    def concordance(self, scores: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return rank_pairs(scores, self.targets[order])

    def metrics(self, prediction: Prediction) -> dict[str, np.ndarray]:
        return score(prediction.scores, prediction.decisions, self.labels, self.positive)

    def effective_size(self, metric: str, groups: np.ndarray) -> float:
        patients = np.zeros(len(self.names))
        patients[: self.labels.max() + 1] = groups_per_class(self.labels, groups)
        patients = patients.clip(1)
        balanced = len(patients) ** 2 / (1 / patients).sum()
        if metric == "auc":
            return 0.75 * balanced  # matches the Mann-Whitney variance at 0.5
        if metric == "accuracy":
            return len(np.unique(groups))
        if self.positive is not None and metric in ("sensitivity", "specificity"):
            return patients[self.positive if metric == "sensitivity" else 1 - self.positive]
        return balanced
