"""Simulated cohorts for the search tests."""

import numpy as np


def cohort(seed, genes=30, samples=60, classes=2, planted=5, effect=1.0, folds=3):
    """(values, labels, folds). The first `planted` genes differ between classes."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(samples) % (classes + 1) % classes)  # class 0 is commonest
    values = rng.normal(size=(genes, samples))
    for gene in range(min(planted, genes)):
        values[gene] += effect * (labels == gene % classes)
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    assigned = np.empty(samples, int)
    assigned[labels.argsort(kind="stable")] = np.arange(samples) % folds
    return values.astype(np.float32), labels, assigned
