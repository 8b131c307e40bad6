"""Lasso logistic regression on all genes, with its penalty tuned in inner folds."""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.special import expit

from genequorum.model.tuning import inner_folds
from genequorum.outcome import Prediction
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling

PENALTIES = np.geomspace(0.9, 0.01, 12)  # shares of the penalty that keeps no gene
ADDED_AT_ONCE = 100
PATIENCE = 2
TOLERANCE = 2e-4  # in a standardised gene's weight
MOST_SWEEPS, MOST_STEPS = 1000, 100
LEAST_CURVATURE = 1e-4  # keeps Newton steps from overshooting where the classes separate


@njit(cache=True, fastmath=True)
def descend(
    values: np.ndarray,
    genes: np.ndarray,
    curvature: np.ndarray,
    residuals: np.ndarray,
    penalty: float,
    weights: np.ndarray,
) -> float:
    """Coordinate descent on a weighted least-squares lasso. Returns the intercept's step."""
    spreads, shift = np.full(len(genes), 1e-12), 0.0
    for place, gene in enumerate(genes):
        for sample in range(len(residuals)):
            spreads[place] += curvature[sample] * values[gene, sample] ** 2
    for _ in range(MOST_SWEEPS):
        step = residuals.sum() / curvature.sum()
        residuals[:] -= np.float32(step) * curvature
        shift, largest = shift + step, 0.0
        for place, gene in enumerate(genes):
            row, dot = values[gene], np.float32(0)
            for sample in range(len(row)):
                dot += row[sample] * residuals[sample]
            pull = dot + spreads[place] * weights[gene]
            shrunk = np.sign(pull) * max(abs(pull) - penalty * len(row), 0.0) / spreads[place]
            change = np.float32(shrunk - weights[gene])
            if change != 0:
                for sample in range(len(row)):
                    residuals[sample] -= change * curvature[sample] * row[sample]
                weights[gene], largest = shrunk, max(largest, abs(float(change)))
        if largest < TOLERANCE:
            break
    return shift


def solve(
    values: np.ndarray, targets: np.ndarray, penalty: float, weights: np.ndarray, intercept: float
) -> tuple[np.ndarray, float]:
    """Newton steps from the last solution, on a working set that grows until no gene would enter.

    scikit-learn's solvers for this start afresh or converge slowly, and took most of a large run.
    """
    weights, working, settled = weights.copy(), np.flatnonzero(weights), True
    for step in range(MOST_STEPS):
        used = np.flatnonzero(weights)
        chances = expit(weights[used].astype(np.float32) @ values[used] + intercept)
        residuals = (targets - chances).astype(np.float32)
        if settled:
            pull = np.abs(values @ residuals) / len(targets)
            pull[working] = 0
            strongest = np.argsort(-pull)[: max(ADDED_AT_ONCE, len(targets) // 4)]
            entering = strongest[pull[strongest] > 1.01 * penalty]
            if step and not len(entering):
                break
            working = np.concatenate([working, entering])
        before = weights[working]
        curvature = np.maximum(chances * (1 - chances), LEAST_CURVATURE).astype(np.float32)
        intercept += descend(values, working, curvature, residuals, penalty, weights)
        settled = np.abs(weights[working] - before).max(initial=0) < 10 * TOLERANCE
    return weights, intercept


def lasso_path(training: Samples, test: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Test probabilities and genes in use at each penalty, one class against the rest."""
    scaling = Scaling.fit(training.values)
    values, test = scaling.apply(training.values), scaling.apply(test)
    binary = training.outcome.targets.shape[1] == 2
    targets = training.outcome.targets.T[int(binary) :].astype(values.dtype, order="C")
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


def tuned_lasso(training: Samples, test: np.ndarray, seed: int) -> tuple[Prediction, np.ndarray]:
    """Follow the path until the inner deviance has stopped falling, and return its best point."""
    outcome, folds = training.outcome, list(inner_folds(training, seed))
    paths = [(mask, lasso_path(rest, values)) for mask, rest, values in folds]
    logs, deviances = list[np.ndarray](), list[float]()
    while len(logs) < len(PENALTIES) and (not logs or len(logs) - np.argmin(deviances) <= PATIENCE):
        logs.append(np.zeros(outcome.targets.shape))
        for mask, path in paths:
            logs[-1][mask] = np.log(next(path)[0])
        deviances.append(-(logs[-1] * outcome.targets).sum())
    path, point = lasso_path(training, test), int(np.argmin(deviances))
    best, genes = [next(path) for _ in range(point + 1)][-1]
    return Prediction(
        outcome.calibrate(False, logs[point]).apply(np.log(best)).decisions, best
    ), genes
