"""Each gene's class means and its squares within classes, which both screens start from."""

import numpy as np


def class_moments(
    values: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """A class without samples takes the mean of the others."""
    means, within, seen = np.zeros((count, len(values))), np.zeros(len(values)), np.unique(labels)
    for label in seen:
        block = values.compress(labels == label, axis=1)
        means[label] = block.mean(axis=1, dtype=np.float64)
        block -= means[label, :, None].astype(block.dtype)
        within += np.einsum("gs,gs->g", block, block)
    means[~np.isin(np.arange(count), seen)] = means[seen].mean(axis=0)
    return means, within
