"""Any scikit-learn classifier as fitness, refitted for every subset and fold."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from genequorum.errors import InputError
from genequorum.search.fitness.base import Fitness, Parents


class Refitted(Fitness):
    def __init__(
        self,
        values: np.ndarray,
        labels: np.ndarray,
        folds: np.ndarray,
        estimator: Any,
        seed: int,
        parameters: dict[str, Any],
    ) -> None:
        super().__init__(values, labels, folds)
        self.estimator = clone(estimator).set_params(**parameters)
        try:
            if hasattr(self.estimator, "_parameter_constraints"):
                self.estimator._validate_params()
        except ValueError as problem:
            raise InputError(str(problem)) from None
        for name, value in self.estimator.get_params().items():
            if name.endswith("random_state") and value is None:
                self.estimator.set_params(**{name: seed})

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        for row, mask in enumerate(masks):
            self._refit(self.values[mask].T, decisions[row], probabilities[row])

    def _refit(self, table: np.ndarray, decisions: np.ndarray, probabilities: np.ndarray) -> None:
        for training in self.training:
            seen = np.unique(self.labels[training])
            probabilities[~training] = 0
            if len(seen) == 1:
                decisions[~training] = seen[0]
                probabilities[~training, seen[0]] = 1
                continue
            # A search tries thousands of poor subsets, and their fits need not converge.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = clone(self.estimator).fit(table[training], self.labels[training])
            decisions[~training] = model.predict(table[~training])
            probabilities[np.ix_(~training, seen)] = _probabilities(model, table[~training])
        probabilities /= probabilities.sum(axis=1, keepdims=True)


def _probabilities(model: Any, table: np.ndarray) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(table)
    if hasattr(model, "decision_function"):
        scores = model.decision_function(table).astype(float)
        return softmax(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores, axis=1)
    return model.predict(table)[:, None] == model.classes_
