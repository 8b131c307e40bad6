"""Each gene's class means and its squares within classes, which screens and scalings start from."""

import numpy as np

from genequorum.blocks import row_blocks


def class_moments(
    values: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """In one pass over memory. A class without samples takes the mean of the others."""
    sizes = np.bincount(labels, minlength=count)
    members = np.eye(count, dtype=np.result_type(values, np.float32))[labels]
    shares = members / np.maximum(sizes, 1).astype(members.dtype)
    means, within = np.empty((count, len(values))), np.empty(len(values))
    for rows in row_blocks(*values.shape):
        # Measured from its first value, a constant gene is exactly zero, whatever the rounding.
        first = values[rows, :1].astype(members.dtype)
        block = values[rows] - first
        own = block @ shares
        block -= own @ members.T if count > 1 else own
        means[:, rows], within[rows] = (own + first.astype(float)).T, np.vecdot(block, block)
    if not sizes.all():
        means[sizes == 0] = means[sizes > 0].mean(axis=0)
    return means, within
