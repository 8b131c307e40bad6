"""The moderated t statistic (Smyth 2004)."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import digamma, fdtr, polygamma

from genequorum.splits.moments import class_moments

FEWEST_FOR_OWN_UNITS = 10  # degrees of freedom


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
    prior_freedom = 2 * inverse_trigamma(excess) if excess > 0 else 1e9
    prior = np.exp(logs.mean() + digamma(prior_freedom / 2) - np.log(prior_freedom / 2))
    prior = prior if excess > 0 else varying.mean()
    shrunk = (prior_freedom * prior + freedom * variances) / (prior_freedom + freedom)
    # A variance that the prior could never give is that of a feature in smaller units.
    suspects = np.flatnonzero((variances > 0) & (shrunk > 2 * variances))
    chances = fdtr(freedom, prior_freedom, variances[suspects] / prior) * len(varying)
    apart = suspects[(chances < 1e-3) & (freedom >= FEWEST_FOR_OWN_UNITS)]
    shrunk[apart] = variances[apart]
    return shrunk


def moderated_t(values: np.ndarray, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Each gene's statistic, for one pair of classes after another."""
    sizes = np.bincount(labels)
    means, within = class_moments(values, labels, len(sizes))
    classes = [(mean, size) for mean, size in zip(means, sizes, strict=True) if size]
    freedom = max(len(labels) - len(classes), 1)
    variances = np.maximum(shrink_variances(within / freedom, freedom), 1e-20)
    for (first, first_size), (second, second_size) in combinations(classes, 2):
        yield (second - first) / np.sqrt(variances * (1 / first_size + 1 / second_size))
