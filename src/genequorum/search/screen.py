"""Rank genes by the moderated t statistic (Smyth 2004)."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import digamma, polygamma

from genequorum.splits.design import Design
from genequorum.splits.training import Training
from genequorum.study.recipe import Search


def inverse_trigamma(target: float) -> float:
    estimate = 0.5 + 1 / target
    for _ in range(50):
        value = polygamma(1, estimate)
        step = value * (1 - value / target) / polygamma(2, estimate)
        estimate += step
        if abs(step) < 1e-8 * estimate:
            break
    return float(estimate)


def shrink_variances(variances: np.ndarray, freedom: int) -> np.ndarray:
    """Empirical Bayes: pull each gene's variance towards that of the rest."""
    varying = variances[variances > 0]
    if len(varying) < 2:
        return variances
    logs = np.log(varying) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - polygamma(1, freedom / 2)
    if excess <= 0:
        return np.full_like(variances, varying.mean())
    prior_freedom = 2 * inverse_trigamma(excess)
    prior = np.exp(logs.mean() + digamma(prior_freedom / 2) - np.log(prior_freedom / 2))
    return (prior_freedom * prior + freedom * variances) / (prior_freedom + freedom)


def moderated_t(values: np.ndarray, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Each gene's statistic, for one pair of classes after another."""
    within, classes = np.zeros(len(values)), []
    for label in np.unique(labels):
        block = values.compress(labels == label, axis=1)
        mean = block.mean(axis=1, dtype=np.float64)
        block -= mean[:, None].astype(block.dtype)
        within += np.einsum("gs,gs->g", block, block)
        classes.append((mean, block.shape[1]))
    freedom = max(len(labels) - len(classes), 1)
    variances = np.maximum(shrink_variances(within / freedom, freedom), 1e-20)
    for (first, first_size), (second, second_size) in combinations(classes, 2):
        yield (second - first) / np.sqrt(variances * (1 / first_size + 1 / second_size))


def strength(training: Training) -> np.ndarray:
    """Each gene's t squared as a share of the best gene's, in the pair that it serves best.

    An F statistic would fill the pool with genes for the one class that is easiest to tell.
    """
    best = np.zeros(len(training.values))
    for statistic in moderated_t(training.values, training.labels):
        best = np.maximum(best, statistic**2 / max((statistic**2).max(), 1e-20))
    return best


def rank_genes(training: Training) -> np.ndarray:
    return np.argsort(-strength(training), kind="stable")


def screen_pool(training: Training, settings: Search) -> tuple[np.ndarray, np.ndarray]:
    """The genes that searches on `training` choose from, best first, and their strengths."""
    strengths = strength(training)
    pool = np.argsort(-strengths, kind="stable")
    pool = pool[: settings.pool] if settings.space == "panel" else pool
    return pool, strengths[pool]


def screen_splits(
    matrix: np.ndarray, design: Design, settings: Search, held_out: bool, impute: str
) -> dict[str, np.ndarray]:
    """`pools` and `strengths`, with a row for each split."""
    data, tests = design.data(matrix), design.test_masks(held_out)
    screened = [screen_pool(data.hold_out(test, impute)[0], settings) for test in tests]
    pools, strengths = map(np.array, zip(*screened, strict=True))
    return {"pools": pools, "strengths": strengths}
