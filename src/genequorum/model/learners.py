"""Fitted classifiers as plain numbers, so that the scored model is the one that is saved.

Each takes standardised samples x genes and returns a log score for each class.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

SMALLEST_PROBABILITY = 1e-3


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(scores: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(scores))


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    """Classes x genes."""
    intercepts: np.ndarray

    def scores(self, samples: np.ndarray) -> np.ndarray:
        return samples @ self.weights.T + self.intercepts


@dataclass(frozen=True)
class Svm:
    """One RBF machine for each pair of classes."""

    support: np.ndarray
    gamma: float
    weights: np.ndarray
    """Support vectors x pairs. A positive decision favours the first class of the pair."""
    intercepts: np.ndarray
    n_classes: int

    def scores(self, samples: np.ndarray) -> np.ndarray:
        distances = (
            (samples**2).sum(axis=1)[:, None]
            + (self.support**2).sum(axis=1)
            - 2 * samples @ self.support.T
        )
        decisions = np.exp(-self.gamma * distances) @ self.weights + self.intercepts
        scores = np.zeros((len(samples), self.n_classes))
        for pair, (first, second) in enumerate(combinations(range(self.n_classes), 2)):
            scores[:, first] -= np.logaddexp(0, -2 * decisions[:, pair])
            scores[:, second] -= np.logaddexp(0, 2 * decisions[:, pair])
        return scores


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one table. A leaf is its own child."""

    roots: np.ndarray
    genes: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    shares: np.ndarray
    depth: int

    def scores(self, samples: np.ndarray) -> np.ndarray:
        nodes = np.tile(self.roots, (len(samples), 1))
        single = samples.astype(np.float32)  # the precision that the trees were grown in
        for _ in range(self.depth):
            right = np.take_along_axis(single, self.genes[nodes], axis=1) > self.thresholds[nodes]
            nodes = self.children[nodes, right.astype(int)]
        return np.log(self.shares[nodes].mean(axis=1) + SMALLEST_PROBABILITY)


@dataclass(frozen=True)
class Ensemble:
    """The weighted soft vote of a forest and an SVM."""

    forest: Forest
    svm: Svm
    forest_weight: float

    def scores(self, samples: np.ndarray) -> np.ndarray:
        forest, svm = softmax(self.forest.scores(samples)), softmax(self.svm.scores(samples))
        return np.log(self.forest_weight * forest + (1 - self.forest_weight) * svm + 1e-12)
