"""Rank genes by a moderated F statistic (Smyth 2004), which for two classes is t squared."""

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


def moderated_f(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    classes = np.unique(labels)
    between, within = np.zeros(len(values)), np.zeros(len(values))
    means = []
    for label in classes:
        block = values.compress(labels == label, axis=1)
        means.append(block.mean(axis=1, dtype=np.float64))
        block -= means[-1][:, None].astype(block.dtype)
        within += np.einsum("gs,gs->g", block, block)
    sizes = np.bincount(labels)[classes]
    overall = np.average(means, axis=0, weights=sizes)
    for mean, size in zip(means, sizes, strict=True):
        between += size * (mean - overall) ** 2
    freedom = max(len(labels) - len(classes), 1)
    variances = np.maximum(shrink_variances(within / freedom, freedom), 1e-20)
    return between / max(len(classes) - 1, 1) / variances


def rank_genes(training: Training) -> np.ndarray:
    return np.argsort(-moderated_f(training.values, training.labels), kind="stable")


def screen_pool(training: Training, settings: Search) -> np.ndarray:
    """The genes that searches on `training` choose from, the most promising first."""
    ranking = rank_genes(training)
    return ranking[: settings.pool] if settings.space == "panel" else ranking


def screen_splits(
    matrix: np.ndarray, design: Design, settings: Search, held_out: bool, impute: str
) -> np.ndarray:
    data = design.data(matrix)
    tests = design.test_masks(held_out)
    return np.array([screen_pool(data.hold_out(test, impute)[0], settings) for test in tests])
