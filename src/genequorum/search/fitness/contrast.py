"""The deployed kind of score as a fitness: weights that sum to zero, on the genes' own log scale.

It is judged as if every gene carried much more noise than it does, as it will on another platform.
Without that, searches fit the cohort's own correlations, and their genes travel worse.
"""

import numpy as np
from numba import njit

from genequorum.search.fitness.base import Fitness, Parents
from genequorum.search.fitness.posteriors import fill_posteriors, room_for
from genequorum.search.fitness.simd import WIDTH, aligned_zeros, load, spread, store

NOISE = 10.0  # times the typical gene's deviation within a class


class Contrast(Fitness):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        members = self.training[:, :, None] * np.eye(self.classes)[self.labels]
        means = self.values @ members / np.maximum(self.class_sizes, 1)[:, None]
        seen = self.class_sizes[:, None] > 0
        centres = means.sum(axis=2) / seen.sum(axis=2)
        changes = (means - centres[..., None]) * seen
        squares = self.training @ self.values.T.astype(float) ** 2
        within = squares - (means**2 * self.class_sizes[:, None]).sum(axis=2)
        variances = np.median(within, axis=1) / self.training.sum(axis=1)
        # In order of folds, the samples that share weights lie side by side.
        order, ends = self.by_fold()
        tested = order[ends[0] :]
        centred = aligned_zeros(len(self.values), len(tested) + WIDTH)
        centred[:, : len(tested)] = self.values[:, tested] - centres[self.folds[tested]].T
        changes = np.ascontiguousarray(changes.transpose(0, 2, 1))
        noise = NOISE * np.sqrt(variances.clip(1e-12))
        self._parts = centred, changes, ends - ends[0], self.class_sizes, noise
        self._room = room_for(self.class_sizes, order, ends)

    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None:
        _nearest_centroids(self._parts, self._room, masks, decisions, probabilities)


@njit(cache=True, error_model="numpy")
def _nearest_centroids(
    parts: tuple, room: tuple, masks: np.ndarray, decisions: np.ndarray, probabilities: np.ndarray
) -> None:
    centred, changes, ends, class_sizes, noise = parts
    classes = changes.shape[1]
    scores, squares, lanes = (
        np.zeros((classes, ends[-1])),
        np.empty(classes),
        np.empty(WIDTH, np.float32),
    )
    for row, mask in enumerate(masks):
        genes = np.flatnonzero(mask).astype(np.uint32)
        weights = np.empty((classes, len(genes)), np.float32)
        for fold in range(len(changes)):
            for label in range(classes):
                mean = square = 0.0
                for gene in genes:
                    mean += changes[fold, label, gene]
                for at, gene in enumerate(genes):
                    weights[label, at] = changes[fold, label, gene] - mean / len(genes)
                    square += weights[label, at] ** 2
                squares[label] = square
            scale = 1 / (noise[fold] * np.sqrt(2 * squares.sum() / (classes - 1)) + 1e-12)
            for label in range(classes):
                level = -squares[label] / 2 if class_sizes[fold, label] else -np.inf
                for start in range(ends[fold], ends[fold + 1], WIDTH):
                    total = spread(0)
                    for at, gene in enumerate(genes):
                        total = total + spread(weights[label, at]) * load(centred, (gene, start))
                    store(lanes, (0,), total)
                    own = scores[label, start : ends[fold + 1]][:WIDTH]
                    for lane in range(len(own)):
                        own[lane] = (lanes[lane] + level) * scale
        fill_posteriors(scores, room, decisions[row], probabilities[row])
