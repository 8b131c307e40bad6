"""Samples are compared within their cohort, and only the comparisons are pooled."""

import numpy as np

from genequorum.outcome import Outcome
from genequorum.splits.missing import with_medians
from genequorum.splits.scaling import standardised

MOST_EXAMINED = 2000  # genes that give a cohort's typical spread


def are_several(cohorts: np.ndarray) -> bool:
    return bool(len(cohorts) and cohorts.min() < cohorts.max())


def cohort_masks(cohorts: np.ndarray) -> np.ndarray:
    return np.unique(cohorts)[:, None] == cohorts


def mean_weights(cohorts: np.ndarray) -> np.ndarray:
    """Samples x cohorts: the weights that give each cohort's mean."""
    masks = cohort_masks(cohorts).T
    return masks / masks.sum(axis=0)


def aligned(values: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Each gene moved, in each cohort, to the level that it has in the average cohort."""
    if not are_several(outcome.cohorts):
        return values
    levels = values @ outcome.levelling().astype(values.dtype)
    levels -= levels.mean(axis=1, keepdims=True)
    return values - levels[:, np.unique(outcome.cohorts, return_inverse=True)[1]]


def standardised_in(values: np.ndarray, cohorts: np.ndarray) -> np.ndarray:
    """Filled and standardised in each cohort, without reading any outcome."""
    scaled = np.empty(values.shape, values.dtype)
    for own in cohort_masks(cohorts):
        scaled[:, own] = standardised(with_medians(values.compress(own, axis=1)))
    return scaled


def on_one_scale(values: np.ndarray, cohorts: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Aligned values, stretched about their `centres` so that each cohort has one typical spread.

    Arrays compress changes, and would otherwise have less say than sequencing.
    """
    masks, some = cohort_masks(cohorts), values[:: -(-len(values) // MOST_EXAMINED)]
    spreads = np.array([np.sqrt(some[:, own].var(axis=1).mean()) for own in masks])
    factors = np.where(masks.sum(axis=1) > 5, np.median(spreads) / spreads.clip(1e-6), 1)
    centres = centres[:, None].astype(values.dtype)
    return centres + (values - centres) * (factors @ masks).astype(values.dtype)


def adjusted(values: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """What a linear model of the covariates leaves of each gene, at the gene's own level."""
    basis = standardised(covariates).astype(values.dtype)
    centred = values - values.mean(axis=1, keepdims=True)
    return values - centred @ np.linalg.pinv(basis, 1e-4) @ basis
