"""Transform, and balance the classes of, the training samples of one fit."""

from dataclasses import replace

import numpy as np

from genequorum.model.transform import Standardising, fit_transform
from genequorum.splits.cohorts import aligned
from genequorum.splits.samples import Samples

SMOTE_NEIGHBOURS = 5


def smote(training: Samples, seed: int) -> Samples:
    """Add synthetic samples, each its own group, until the classes are equal."""
    from imblearn.over_sampling import SMOTE  # slow to import, and seldom needed

    labels, real = training.outcome.strata, len(training)
    sizes = np.bincount(labels)
    growing = {label: sizes.max() for label, size in enumerate(sizes) if 1 < size < sizes.max()}
    if not growing or not len(training.values):
        return training
    neighbours = min(SMOTE_NEIGHBOURS, sizes[list(growing)].min() - 1)
    sampler = SMOTE(sampling_strategy=growing, k_neighbors=neighbours, random_state=seed)
    samples, grown = sampler.fit_resample(training.values.T, labels)
    # A synthetic sample borrows all but its values from the first sample of its class.
    lenders = (grown[real:, None] == labels).argmax(axis=1)
    groups = np.append(training.groups, training.groups.max() + 1 + np.arange(len(lenders)))
    enlarged = training.take(np.append(np.arange(real), lenders))
    return replace(enlarged, values=np.ascontiguousarray(samples.T), groups=groups)


def prepare(training: Samples, resample: str, seed: int) -> tuple[Samples, Standardising]:
    transform = fit_transform(training)
    scaled = replace(
        training, values=aligned(transform.apply(training.measured()).T, training.outcome)
    )
    return (smote(scaled, seed) if resample == "smote" else scaled), transform
