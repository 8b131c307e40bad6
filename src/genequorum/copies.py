"""Samples whose values are exactly the same."""

import hashlib

import numpy as np

from genequorum.blocks import row_blocks


def identical(values: np.ndarray) -> np.ndarray:
    """A key for each column."""
    # Adding zero turns -0.0 into 0.0.
    blocks = (
        np.add(values.T[own], 0.0, order="C", dtype=float) for own in row_blocks(*values.T.shape)
    )
    return np.array([hashlib.sha256(column).hexdigest() for block in blocks for column in block])
