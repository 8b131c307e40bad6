"""Cross-validated linear scores for survival and for measured values.

Each fold's slopes and curvatures are taken once, for all genes. A subset's weights are then one
Newton step: exactly the ridge for a value, and close to it for a strongly penalised Cox model.
"""

from typing import Protocol, Self

import numpy as np
from numba import njit

from genequorum.errors import InputError
from genequorum.outcome import SubsetLosses
from genequorum.search.fitness.contrast import NOISE

MOST_GENES = 3000  # for a genes x genes matrix in each fold


class Likelihood(Protocol):
    @property
    def penalty(self) -> float: ...

    def take(self, samples: np.ndarray) -> Self: ...

    def derivatives(self, values: np.ndarray, crossed: bool) -> tuple[np.ndarray, np.ndarray]: ...

    def misfits(self, scores: np.ndarray) -> np.ndarray: ...


def by_fold(
    values: np.ndarray, outcome: Likelihood, folds: np.ndarray, crossed: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Samples x genes and each sample's fold, with each fold's slopes and curvatures."""
    names, folds = np.unique(folds, return_inverse=True)
    trained = (np.flatnonzero(folds != fold) for fold in range(len(names)))
    parts = [outcome.take(own).derivatives(values[:, own], crossed) for own in trained]
    slopes, curvatures = map(np.array, zip(*parts, strict=True))
    return np.ascontiguousarray(values.T, np.float32), folds, slopes, curvatures


def ridge(values: np.ndarray, outcome: Likelihood, folds: np.ndarray) -> SubsetLosses:
    if len(values) > MOST_GENES:
        raise InputError(
            f"The fitnesses `cox` and `ridge` search at most {MOST_GENES:,} genes. Use the `panel` "
            "space with a smaller `pool`, or `fitness: [contrast]`."
        )
    samples, folds, slopes, curvatures = by_fold(values, outcome, folds, crossed=True)
    curvatures += outcome.penalty * np.eye(len(values))
    about = (samples, folds, slopes, curvatures)
    return lambda masks, _: outcome.misfits(_ridge_scores(masks, *about)).tolist()


def contrast(values: np.ndarray, outcome: Likelihood, folds: np.ndarray) -> SubsetLosses:
    """As for classes: weights that sum to zero, judged as if each gene were far noisier."""
    samples, folds, slopes, _ = by_fold(values, outcome, folds, crossed=False)
    noise = NOISE * max(float(np.median(values.std(axis=1))), 1e-6)
    return lambda masks, _: outcome.misfits(
        _contrast_scores(masks, samples, folds, slopes, noise)
    ).tolist()


@njit(cache=True, fastmath=True, error_model="numpy")
def _ridge_scores(
    masks: np.ndarray,
    samples: np.ndarray,
    folds: np.ndarray,
    slopes: np.ndarray,
    curvatures: np.ndarray,
) -> np.ndarray:
    scores = np.empty((len(masks), len(samples)))
    for row, mask in enumerate(masks):
        genes = np.flatnonzero(mask)
        weights, lower = np.empty((len(slopes), len(genes))), np.empty((len(genes), len(genes)))
        for fold in range(len(slopes)):
            _solve(curvatures[fold], slopes[fold], genes, lower, weights[fold])
        _apply(weights, genes, samples, folds, scores[row])
    return scores


@njit(fastmath=True, error_model="numpy")
def _solve(
    matrix: np.ndarray,
    slopes: np.ndarray,
    genes: np.ndarray,
    lower: np.ndarray,
    weights: np.ndarray,
) -> None:
    """By Cholesky's method. At this size a call to LAPACK costs more than the work."""
    for row, gene in enumerate(genes):
        weights[row] = slopes[gene]
        for column in range(row + 1):
            rest = matrix[gene, genes[column]]
            for inner in range(column):
                rest -= lower[row, inner] * lower[column, inner]
            # The diagonal holds reciprocals.
            lower[row, column] = rest * lower[column, column] if column < row else 1 / np.sqrt(rest)
        for column in range(row):
            weights[row] -= lower[row, column] * weights[column]
        weights[row] *= lower[row, row]
    for row in range(len(genes) - 1, -1, -1):
        weights[row] *= lower[row, row]
        for column in range(row):
            weights[column] -= lower[row, column] * weights[row]


@njit(cache=True, fastmath=True, error_model="numpy")
def _contrast_scores(
    masks: np.ndarray, samples: np.ndarray, folds: np.ndarray, slopes: np.ndarray, noise: float
) -> np.ndarray:
    scores = np.empty((len(masks), len(samples)))
    for row, mask in enumerate(masks):
        genes = np.flatnonzero(mask)
        weights = np.ascontiguousarray(slopes[:, genes])
        for own in weights:
            own -= own.mean()
            own /= noise * np.sqrt((own * own).sum()) + 1e-12
        _apply(weights, genes, samples, folds, scores[row])
    return scores


@njit(fastmath=True)
def _apply(
    weights: np.ndarray,
    genes: np.ndarray,
    samples: np.ndarray,
    folds: np.ndarray,
    scores: np.ndarray,
) -> None:
    for sample, fold in enumerate(folds):
        total = 0.0
        for at in range(len(genes)):
            total += weights[fold, at] * samples[sample, np.uint64(genes[at])]
        scores[sample] = total
