"""The lasso (logistic, Cox or linear) on all genes, with its penalty tuned in inner folds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numba import njit

from genequorum.model.tuning import inner_folds
from genequorum.outcome import Prediction, Regression
from genequorum.splits.cohorts import aligned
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
    values: np.ndarray,
    regression: Regression,
    penalty: float,
    weights: np.ndarray,
    intercept: float,
) -> tuple[np.ndarray, float]:
    """Newton steps from the last solution, on a working set that grows until no gene would enter.

    scikit-learn's solvers for this start afresh or converge slowly, and took most of a large run.
    """
    weights, working, settled = weights.copy(), np.flatnonzero(weights), True
    for step in range(MOST_STEPS):
        used = np.flatnonzero(weights)
        residuals, curvature = regression(
            weights[used].astype(np.float32) @ values[used] + intercept
        )
        residuals = residuals.astype(np.float32)
        if settled:
            pull = np.abs(values @ residuals) / len(residuals)
            pull[working] = 0
            strongest = np.argsort(-pull)[: max(ADDED_AT_ONCE, len(residuals) // 4)]
            entering = strongest[pull[strongest] > 1.01 * penalty]
            if step and not len(entering):
                break
            working = np.concatenate([working, entering])
        before = weights[working]
        curvature = np.maximum(curvature, LEAST_CURVATURE).astype(np.float32)
        intercept += descend(values, working, curvature, residuals, penalty, weights)
        settled = np.abs(weights[working] - before).max(initial=0) < 10 * TOLERANCE
    return weights, intercept


def lasso_path(training: Samples, test: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Test scores and genes in use at each penalty."""
    outcome, values = training.outcome, aligned(training.values, training.outcome)
    scaling, regressions = Scaling.fit(values), outcome.regressions()
    values, test = scaling.apply(values), scaling.apply(test)
    weights = np.zeros((len(regressions), len(values)))
    intercepts = np.array([intercept_of(own, len(training)) for own in regressions])
    starts = [
        own(np.full(len(training), level))[0]
        for own, level in zip(regressions, intercepts, strict=True)
    ]
    largest = np.abs(values @ np.array(starts, values.dtype).T).max() / len(training)
    for share in PENALTIES:
        for row, own in enumerate(regressions):
            if np.ptp(starts[row]) > 0 and largest > 0:
                solution = solve(values, own, share * largest, weights[row], intercepts[row])
                weights[row], intercepts[row] = solution
        genes = np.flatnonzero(weights.any(axis=0))
        yield outcome.from_linear(test[genes].T @ weights[:, genes].T + intercepts), genes


def intercept_of(regression: Regression, count: int) -> float:
    """Without any gene."""
    level = 0.0
    for _ in range(12):
        residuals, curvature = regression(np.full(count, level))
        level += residuals.sum() / max(curvature.sum(), 1e-12)
    return level


def tuned_lasso(training: Samples, test: np.ndarray, seed: int) -> tuple[Prediction, np.ndarray]:
    """Follow the path until the inner deviance has stopped falling, and return its best point."""
    # Inner folds are judged without their cohorts' levels, which no penalty could mend.
    levelled = replace(training, values=aligned(training.values, training.outcome))
    outcome, folds = training.outcome, inner_folds(levelled, seed)
    paths = [(mask, lasso_path(rest, unseen.values)) for mask, rest, unseen in folds]
    scores, deviances = list[np.ndarray](), list[float]()
    while len(scores) < len(PENALTIES) and (
        not scores or len(scores) - np.argmin(deviances) <= PATIENCE
    ):
        scores.append(np.zeros(outcome.targets.shape))
        for mask, path in paths:
            scores[-1][mask] = next(path)[0]
        deviances.append(outcome.deviance(scores[-1]))
    path, point = lasso_path(training, test), int(np.argmin(deviances))
    best, genes = [next(path) for _ in range(point + 1)][-1]
    return outcome.calibrate(False, scores[point]).apply(best), genes
