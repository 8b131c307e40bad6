"""Rank genes one at a time, by the outcome's own statistic."""

import numpy as np

from genequorum.splits.samples import Samples

INELIGIBLE = 1e-9  # not zero, so that such genes keep an order where there are no others


def strength(training: Samples) -> np.ndarray:
    """Each gene's squared statistic as a share of the best gene's, where it serves best.

    An F statistic would fill the pool with genes for the one class that is easiest to tell.
    """
    best = np.zeros(len(training.values))
    for statistic in training.outcome.screen(training.values):
        squared = statistic**2 * np.where(training.eligible, 1, INELIGIBLE)
        best = np.maximum(best, squared / max(squared.max(), 1e-20))
    return best


def rank_genes(training: Samples) -> np.ndarray:
    return np.argsort(-strength(training), kind="stable")


def screen_pool(training: Samples, size: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The genes that searches on `training` choose from, best first, and their strengths."""
    strengths = strength(training)
    pool = np.argsort(-strengths, kind="stable")[:size]
    return pool, strengths[pool]
