"""Whether new samples look like those that a model was trained on. Rows are samples' z-scores."""

import numpy as np

NEAREST_LIMIT = 3.0
LEVEL_MARGIN = 0.75
ORDINARY = 1.2  # no other reading is considered for a sample this close
MUCH_CLOSER = 0.6
FEWEST_GENES = 4


def distances(z_scores: np.ndarray) -> np.ndarray:
    """The root mean square."""
    return np.sqrt((z_scores**2).sum(axis=1) / max(z_scores.shape[1], 1))


def levels(z_scores: np.ndarray) -> np.ndarray:
    """An offset moves every gene one way, which the mean shows long before the distance does."""
    return z_scores.sum(axis=1) / max(z_scores.shape[1], 1)


def training_limits(z_scores: np.ndarray) -> dict[str, object]:
    farthest = max(NEAREST_LIMIT, 1.5 * float(np.quantile(distances(z_scores), 0.99)))
    low, high = np.quantile(levels(z_scores), [0.005, 0.995]).tolist()
    margin = LEVEL_MARGIN + 5 / len(z_scores)  # a few samples show less of the range
    return {"farthest": round(farthest, 1), "levels": (low - margin, high + margin)}


def without_offset(z_scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """After taking off the constant that brings each sample closest."""
    steps = 1 / deviations
    return z_scores - np.outer(z_scores @ steps / (steps @ steps), steps)


def fits_better(other: np.ndarray, given: np.ndarray) -> bool:
    """Whether most samples would be far more ordinary if they were read in the `other` way."""
    closer = (distances(other) < MUCH_CLOSER * distances(given)) & (distances(given) > ORDINARY)
    return given.shape[1] >= FEWEST_GENES and closer.mean() > 0.5
