"""Samples whose values are exactly the same."""

import hashlib

import numpy as np


def identical(values: np.ndarray) -> np.ndarray:
    """A key for each column."""
    # Adding zero turns -0.0 into 0.0.
    return np.array([hashlib.sha256((column + 0.0).tobytes()).hexdigest() for column in values.T])
