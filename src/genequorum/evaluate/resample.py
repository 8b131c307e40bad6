"""Standardise, and balance the classes of, the training samples of one fit."""

import numpy as np

from genequorum.splits.training import Scaling, Training

SMOTE_NEIGHBOURS = 5


def smote(training: Training, seed: int) -> Training:
    """Add synthetic samples, each its own group, until the classes are equal."""
    from imblearn.over_sampling import SMOTE  # slow to import, and seldom needed

    sizes = np.bincount(training.labels)
    growing = {label: sizes.max() for label, size in enumerate(sizes) if 1 < size < sizes.max()}
    if not growing or not len(training.values):
        return training
    neighbours = min(SMOTE_NEIGHBOURS, sizes[list(growing)].min() - 1)
    sampler = SMOTE(sampling_strategy=growing, k_neighbors=neighbours, random_state=seed)
    samples, labels = sampler.fit_resample(training.values.T, training.labels)
    added = training.groups.max() + 1 + np.arange(len(labels) - len(training.labels))
    groups = np.concatenate([training.groups, added])
    return Training(np.ascontiguousarray(samples.T), labels, groups, training.n_classes)


def prepare(
    training: Training, genes: np.ndarray, resample: str, seed: int
) -> tuple[Training, Scaling]:
    chosen = training.of_genes(genes)
    scaling = Scaling.fit(chosen.values)
    scaled = Training(scaling.apply(chosen.values), chosen.labels, chosen.groups, chosen.n_classes)
    return (smote(scaled, seed) if resample == "smote" else scaled), scaling
