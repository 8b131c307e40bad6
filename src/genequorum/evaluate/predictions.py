"""Out-of-fold predictions of many models, and the one loop that makes them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.splits.design import fold_masks
from genequorum.splits.training import Training

BY_FOLD = ("scores", "decisions", "genes")
WHOLE = slice(None)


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
    """Each model's number of genes, summed over folds."""
    labels: np.ndarray
    groups: np.ndarray
    folds: np.ndarray

    def save(self, path: FilePath) -> None:
        write_arrays(path, asdict(self))

    @classmethod
    def load(cls, paths: Iterable[FilePath]) -> Self:
        """Add up the parts of one cross-validation. Each is zero outside its own folds."""
        parts = [read_arrays(path) for path in paths]
        totals = {name: np.sum([own[name] for own in parts], axis=0) for name in BY_FOLD}
        return cls(**parts[0] | totals)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The models of all parts, which were made on the same folds."""
        by_model = ("models", *BY_FOLD)
        joined = {name: np.concatenate([getattr(own, name) for own in parts]) for name in by_model}
        return replace(parts[0], **joined)

    def row(self, model: str) -> int:
        return self.models.tolist().index(model)


def cross_validate(
    data: Training,
    folds: np.ndarray,
    impute: str,
    predict: Callable[[Fold], list[Outcome]],
    part: slice = WHOLE,
) -> Predictions:
    """Run this `part` of the folds. `predict` returns the same models, in order, for each."""
    tests = fold_masks(folds)
    splits = range(1, len(tests) + 1)[part]
    tests, repeats = tests[part], np.repeat(np.arange(len(folds)), folds.max(axis=1) + 1)[part]
    results = [
        predict(Fold(*data.hold_out(test, impute), split, int(repeat)))
        for split, test, repeat in zip(splits, tests, repeats, strict=True)
    ]
    models = np.array([outcome.model for outcome in results[0]])
    scores = np.zeros((len(models), *folds.shape, data.n_classes))
    decisions = np.zeros((len(models), *folds.shape), dtype=np.int16)
    for outcomes, test, repeat in zip(results, tests, repeats, strict=True):
        scores[:, repeat, test] = [outcome.scores for outcome in outcomes]
        decisions[:, repeat, test] = [outcome.decisions for outcome in outcomes]
    genes = np.sum([[outcome.genes for outcome in outcomes] for outcomes in results], axis=0)
    return Predictions(models, scores, decisions, genes, data.labels, data.groups, folds)
