"""Lasso logistic regression on all genes, with its penalty tuned in inner folds."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from genequorum.evaluate.tuning import inner_folds
from genequorum.splits.training import Scaling, Training

PENALTIES = np.geomspace(0.9, 0.01, 12)  # shares of the penalty that keeps no gene
ADDED_AT_ONCE = 100
PATIENCE = 2


def solve(
    values: np.ndarray, targets: np.ndarray, penalty: float, weights: np.ndarray, intercept: float
) -> tuple[np.ndarray, float]:
    """The solution over all genes, from a working set that grows until no gene would enter."""
    working, solved = np.flatnonzero(weights), False
    while True:
        residuals = targets - expit(weights[working] @ values[working] + intercept)
        pull = np.abs(values @ residuals.astype(values.dtype)) / len(targets)
        pull[working] = 0
        strongest = np.argsort(-pull)[:ADDED_AT_ONCE]
        entering = strongest[pull[strongest] > 1.01 * penalty]
        if not len(entering) and (solved or not len(working)):
            return weights, intercept
        working, solved = np.concatenate([working, entering]), True
        lasso = LogisticRegression(
            C=1 / (penalty * len(targets)),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=100,  # liblinear penalises the intercept; this makes that negligible
            random_state=0,
        ).fit(values[working].T, targets)
        weights, intercept = np.zeros(len(values)), lasso.intercept_[0]
        weights[working] = lasso.coef_[0]


def lasso_path(training: Training, test: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Test probabilities and genes in use at each penalty, one class against the rest."""
    scaling = Scaling.fit(training.values)
    values, test = scaling.apply(training.values), scaling.apply(test)
    binary = training.n_classes == 2
    classes = [1] if binary else range(training.n_classes)
    targets = np.array([training.labels == label for label in classes], dtype=values.dtype)
    shares = targets.mean(axis=1, dtype=np.float64).clip(1e-6, 1 - 1e-6)
    largest = np.abs(values @ targets.T).max() / values.shape[1]
    weights, intercepts = np.zeros((len(targets), len(values))), np.log(shares / (1 - shares))
    for share in PENALTIES:
        for row, own in enumerate(targets):
            if own.min() < own.max() and largest > 0:
                solution = solve(values, own, share * largest, weights[row], intercepts[row])
                weights[row], intercepts[row] = solution
        genes = np.flatnonzero(weights.any(axis=0))
        chances = expit(weights[:, genes] @ test[genes] + intercepts[:, None]).T + 1e-12
        chances = np.hstack([1 + 2e-12 - chances, chances]) if binary else chances
        yield chances / chances.sum(axis=1, keepdims=True), genes


def tuned_lasso(training: Training, test: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Follow the path until the inner deviance has stopped falling, and return its best point."""
    inner = [
        (training.labels[mask], lasso_path(rest, values))
        for mask, rest, values in inner_folds(training, seed)
    ]
    deviances: list[float] = []
    while len(deviances) < len(PENALTIES) and (
        not deviances or len(deviances) - np.argmin(deviances) <= PATIENCE
    ):
        chances = [next(path)[0][np.arange(len(labels)), labels] for labels, path in inner]
        deviances.append(-np.log(np.concatenate(chances)).mean())
    path = lasso_path(training, test)
    return [next(path) for _ in range(int(np.argmin(deviances)) + 1)][-1]
