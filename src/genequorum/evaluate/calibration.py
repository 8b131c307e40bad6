"""Turn scores into probabilities with one slope, fitted on samples that the scores never saw."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

# Above zero, so that samples keep their order even where there is no signal.
SLOPES = (0.02, 20.0)


def fit_slope(scores: np.ndarray, labels: np.ndarray, offsets: np.ndarray) -> float:
    """`scores` is samples x classes, with any leading axes for repeats."""
    n_classes = scores.shape[-1]
    # Platt's soft targets keep the slope finite when the classes separate.
    doubt = (1 / (np.bincount(labels)[labels] + 2))[:, None]
    targets = np.where(np.eye(n_classes, dtype=bool)[labels], 1 - doubt, doubt / (n_classes - 1))

    def loss(log_slope: float) -> float:
        return -(targets * log_softmax(np.exp(log_slope) * scores + offsets, axis=-1)).mean()

    return float(np.exp(minimize_scalar(loss, bounds=np.log(SLOPES), method="bounded").x))
