"""Out-of-fold predictions of many models, and the one loop that makes them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.splits.design import fold_masks
from genequorum.splits.training import Training


@dataclass(frozen=True)
class Outcome:
    """What one model says of one fold's test samples."""

    model: str
    scores: np.ndarray
    """Samples x classes."""
    decisions: np.ndarray
    genes: float

    @classmethod
    def of(cls, model: str, scores: np.ndarray, genes: float) -> Self:
        return cls(model, scores, scores.argmax(axis=1), genes)


@dataclass(frozen=True)
class Fold:
    training: Training
    test: np.ndarray
    """Genes x test samples. Their labels are not here."""
    split: int
    repeat: int

    def priors(self, model: str) -> Outcome:
        """The best answer without any gene."""
        return Outcome.of(model, np.tile(self.training.priors, (self.test.shape[1], 1)), 0)


@dataclass(frozen=True)
class Predictions:
    models: np.ndarray
    """A name that repeats marks draws of one model, whose scores are averaged."""
    scores: np.ndarray
    """Models x repeats x samples x classes."""
    decisions: np.ndarray
    genes: np.ndarray
    """Each model's mean number of genes."""
    labels: np.ndarray
    groups: np.ndarray
    folds: np.ndarray

    def save(self, path: FilePath) -> None:
        write_arrays(path, asdict(self))

    @classmethod
    def load(cls, *paths: FilePath) -> Self:
        return cls.join([cls(**read_arrays(path)) for path in paths])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The models of all parts, which were made on the same folds."""
        by_model = ("models", "scores", "decisions", "genes")
        joined = {name: np.concatenate([getattr(own, name) for own in parts]) for name in by_model}
        return replace(parts[0], **joined)

    def row(self, model: str) -> int:
        return self.models.tolist().index(model)


def cross_validate(
    data: Training, folds: np.ndarray, impute: str, predict: Callable[[Fold], list[Outcome]]
) -> Predictions:
    """`predict` returns the same models, in the same order, for every fold."""
    tests = fold_masks(folds)
    repeats = np.repeat(np.arange(len(folds)), folds.max(axis=1) + 1)
    results = [
        predict(Fold(*data.hold_out(test, impute), index + 1, int(repeat)))
        for index, (test, repeat) in enumerate(zip(tests, repeats, strict=True))
    ]
    models = np.array([outcome.model for outcome in results[0]])
    scores = np.zeros((len(models), *folds.shape, data.n_classes))
    decisions = np.zeros((len(models), *folds.shape), dtype=np.int16)
    for outcomes, test, repeat in zip(results, tests, repeats, strict=True):
        scores[:, repeat, test] = [outcome.scores for outcome in outcomes]
        decisions[:, repeat, test] = [outcome.decisions for outcome in outcomes]
    genes = np.mean([[outcome.genes for outcome in outcomes] for outcomes in results], axis=0)
    return Predictions(models, scores, decisions, genes, data.labels, data.groups, folds)
