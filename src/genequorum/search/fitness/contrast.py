"""The deployed kind of score as a fitness: weights that sum to zero, on the genes' own log scale.

It is judged as if every gene carried much more noise than it does, as it will on another platform.
Without that, searches fit the cohort's own correlations, and their genes travel worse.
"""

import numpy as np
from numba import njit

from genequorum.search.fitness.base import Fitness, Parents

NOISE = 10.0  # times the typical gene's deviation within a class


class Contrast(Fitness):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        members = self.training[:, :, None] * np.eye(self.classes)[self.labels]
        means = self.values @ members / np.maximum(self.class_sizes, 1)[:, None]
        seen = self.class_sizes[:, None] > 0
        centres = means.sum(axis=2) / seen.sum(axis=2)
        changes = (means - centres[..., None]) * seen
        self.changes = np.ascontiguousarray(changes.transpose(0, 2, 1))
        self.centred = np.ascontiguousarray(self.values.T - centres[self.folds])
        squares = self.training @ self.values.T.astype(float) ** 2
        within = squares - (means**2 * self.class_sizes[:, None]).sum(axis=2)
        variances = np.median(within, axis=1) / self.training.sum(axis=1)
        self.noise = NOISE * np.sqrt(variances.clip(1e-12))

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        about = (self.centred, self.changes, self.folds, self.class_sizes, self.noise)
        _each(about, masks, decisions, probabilities)


@njit(cache=True)
def _each(
    about: tuple, masks: np.ndarray, decisions: np.ndarray, probabilities: np.ndarray
) -> None:
    for row, mask in enumerate(masks):
        _nearest_centroid(*about, np.flatnonzero(mask), decisions[row], probabilities[row])  # type: ignore[call-arg]


@njit(fastmath=True, error_model="numpy")
def _nearest_centroid(
    centred: np.ndarray,
    changes: np.ndarray,
    folds: np.ndarray,
    class_sizes: np.ndarray,
    noise: np.ndarray,
    genes: np.ndarray,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    fold_count, classes, _ = changes.shape
    weights, squares = np.empty((fold_count, classes, len(genes))), np.zeros((fold_count, classes))
    scales, own = np.empty(fold_count), np.empty(len(genes))
    for fold in range(fold_count):
        for label in range(classes):
            mean = 0.0
            for gene in genes:
                mean += changes[fold, label, gene] / len(genes)
            for at in range(len(genes)):
                weights[fold, label, at] = changes[fold, label, genes[at]] - mean
                squares[fold, label] += weights[fold, label, at] ** 2
        scales[fold] = 1 / (noise[fold] * np.sqrt(2 * squares[fold].sum() / (classes - 1)) + 1e-12)
    for sample, fold in enumerate(folds):
        if fold < 0:
            continue
        for at in range(len(genes)):
            own[at] = centred[sample, genes[at]]
        best, total = -np.inf, 0.0
        for label in range(classes):
            score = -squares[fold, label] / 2
            for at in range(len(genes)):
                score += weights[fold, label, at] * own[at]
            if score > best and class_sizes[fold, label]:
                best, decisions[sample] = score, label
            odds = np.exp(min(max(score * scales[fold], -30.0), 30.0)) * class_sizes[fold, label]
            probabilities[sample, label] = odds
            total += odds
        for label in range(classes):
            probabilities[sample, label] /= total
