"""Out-of-fold predictions of many methods, and the one loop that makes them."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.evaluate.methods import RAW, Method
from genequorum.outcome import NO_GENES, Outcome, Prediction
from genequorum.splits.folds import fold_masks
from genequorum.splits.samples import Samples, Unseen

BY_FOLD = ("scores", "decisions", "sizes")
WHOLE = slice(None)


class Entry(NamedTuple):
    """What one method says of one fold's test samples, and from which genes."""

    method: Method
    prediction: Prediction
    genes: np.ndarray


class Cell(NamedTuple):
    """One cohort's samples in one fold."""

    repeat: int
    split: int
    cohort: int
    samples: np.ndarray


@dataclass(frozen=True)
class Fold:
    training: Samples
    test: Unseen
    places: np.ndarray
    """Of the test samples, in the comparison."""
    split: int
    repeat: int

    def measured(self, genes: np.ndarray) -> np.ndarray:
        """The test samples' values of these genes, as a user would give them to a model."""
        return self.training.measured(self.test.of_genes(genes))

    def guess(self, method: Method) -> Entry:
        return Entry(method, self.training.outcome.guess(len(self.places)), NO_GENES)


@dataclass(frozen=True)
class Predictions:
    methods: list[Method]
    """One that repeats marks draws, whose metrics are averaged."""
    scores: np.ndarray
    """Methods x repeats x samples x the columns of a prediction."""
    decisions: np.ndarray
    sizes: np.ndarray
    """Each method's number of genes, summed over folds."""
    origins: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    outcome: Outcome

    @classmethod
    def load(cls, paths: Iterable[FilePath], outcome: Outcome) -> dict[str, "Predictions"]:
        """By estimate, the sum of the jobs' parts. Each part is zero outside its own folds."""
        found: dict[str, dict[str, np.ndarray]] = {}
        for path in paths:
            for key, array in read_arrays(path).items():
                estimate, _, name = key.partition(".")
                whole = found.setdefault(estimate, {})
                whole[name] = whole.get(name, 0) + array if name in BY_FOLD else array

        def build(methods: np.ndarray, **arrays: np.ndarray) -> "Predictions":
            named = [Method(*own) for own in json.loads(str(methods))]
            return cls(named, **arrays, outcome=outcome.take(arrays["origins"]))

        return {estimate: build(**arrays) for estimate, arrays in found.items()}

    def of(self, method: Method) -> Prediction:
        """With a leading axis of repeats."""
        row = self.methods.index(method)
        return Prediction(self.decisions[row], self.scores[row])

    def raw(self) -> np.ndarray:
        """The panel's uncalibrated scores: repeats x samples x targets."""
        return self.of(RAW).scores[..., : self.outcome.targets.shape[1]]

    def cells(self) -> list[Cell]:
        cohorts = self.outcome.cohorts
        return [
            Cell(repeat, split, cohort, test[cohorts[test] == cohort])
            for split, (repeat, test) in enumerate(self.tests(), 1)
            for cohort in np.unique(cohorts[test])
        ]

    def tests(self) -> list[tuple[int, np.ndarray]]:
        """Each fold's repeat and test samples."""
        repeats = enumerate(self.folds)
        return [(at, np.flatnonzero(own == n)) for at, own in repeats for n in np.unique(own)]


def save_predictions(path: FilePath, estimates: Mapping[str, Predictions]) -> None:
    arrays: dict[str, Any] = {}
    for estimate, own in estimates.items():
        parts = vars(own) | {"methods": json.dumps(own.methods)}
        arrays |= {f"{estimate}.{name}": part for name, part in parts.items() if name != "outcome"}
    write_arrays(path, arrays)


def cross_validate(
    samples: Samples,
    folds: np.ndarray,
    impute: str,
    predict: Callable[[Fold], list[Entry]],
    part: slice = WHOLE,
) -> Predictions:
    """Run this `part` of the folds. `predict` returns the same methods, in order, for each."""
    tests = fold_masks(folds)
    splits = range(1, len(tests) + 1)[part]
    tests, repeats = tests[part], np.repeat(np.arange(len(folds)), folds.max(axis=1) + 1)[part]
    results = [
        predict(Fold(*samples.hold_out(test, impute), samples.origins[test], split, int(repeat)))
        for split, test, repeat in zip(splits, tests, repeats, strict=True)
    ]
    methods, first = [entry.method for entry in results[0]], results[0][0].prediction
    scores = np.zeros((len(methods), *folds.shape, first.scores.shape[1]))
    decisions = np.zeros((len(methods), *folds.shape), dtype=first.decisions.dtype)
    for entries, test, repeat in zip(results, tests, repeats, strict=True):
        scores[:, repeat, test] = [entry.prediction.scores for entry in entries]
        decisions[:, repeat, test] = [entry.prediction.decisions for entry in entries]
    sizes = np.sum([[len(entry.genes) for entry in entries] for entries in results], axis=0)
    about = (samples.origins, samples.groups, folds, samples.outcome)
    return Predictions(methods, scores, decisions, sizes, *about)
