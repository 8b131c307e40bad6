"""Whether new samples look like those that a model was trained on. Rows are samples' z-scores."""

import numpy as np

from genequorum.splits.cohorts import mean_weights

NEAREST_LIMIT = 3.0
LEVEL_MARGIN = 0.75
USUAL_SHIFT = 0.45  # of a mean over many samples, as between two labs with one method
SAMPLING = 3.0  # times the variance of a mean, which allows for genes that move together
ORDINARY = 1.2  # no other reading is considered for a sample this close
MUCH_CLOSER = 0.6
FEWEST_GENES = 4


def distances(z_scores: np.ndarray) -> np.ndarray:
    """The root mean square."""
    return np.sqrt((z_scores**2).sum(axis=1) / max(z_scores.shape[1], 1))


def levels(z_scores: np.ndarray) -> np.ndarray:
    """An offset moves every gene one way, which the mean shows long before the distance does."""
    return z_scores.sum(axis=1) / max(z_scores.shape[1], 1)


def training_limits(
    z_scores: np.ndarray, cohorts: np.ndarray, with_levels: bool
) -> dict[str, object]:
    """A model of several cohorts takes tables that lie as far apart as those did."""
    shifts = distances(mean_weights(cohorts).T @ z_scores)
    farthest = max(NEAREST_LIMIT, 1.5 * float(np.quantile(distances(z_scores), 0.99)))
    low, high = np.quantile(levels(z_scores), [0.005, 0.995]).tolist()
    margin = LEVEL_MARGIN + 5 / len(z_scores)  # a few samples show less of the range
    return {
        "farthest": round(farthest, 1),
        "usual_shift": max(USUAL_SHIFT, round(float(shifts.max()), 2)),
        "levels": (low - margin, high + margin) if with_levels else None,
    }


def without_offset(z_scores: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """After taking off the constant that brings each sample closest."""
    steps = 1 / deviations
    return z_scores - np.outer(z_scores @ steps / (steps @ steps), steps)


def fits_better(other: np.ndarray, given: np.ndarray) -> bool:
    """Whether most samples would be far more ordinary if they were read in the `other` way."""
    closer = (distances(other) < MUCH_CLOSER * distances(given)) & (distances(given) > ORDINARY)
    return given.shape[1] >= FEWEST_GENES and closer.mean() > 0.5


def is_shifted(
    z_scores: np.ndarray, centres: np.ndarray, learnt_on: int, farthest: float, shift: float
) -> bool:
    """Whether the samples' mean lies off every mixture of the classes, whose `centres` are given.

    Another platform shifts each gene by its own amount. One sample hides that among its noise.
    """
    count, genes = z_scores.shape
    directions, mean = (centres[1:] - centres[0]).T, z_scores.mean(axis=0) - centres[0]
    rest = mean - directions @ np.linalg.lstsq(directions, mean)[0]
    usual = shift**2 + SAMPLING * (1 / count + 1 / learnt_on)
    allowed = usual * (farthest / NEAREST_LIMIT) ** 2 + (farthest / count) ** 2
    return genes >= FEWEST_GENES and (rest**2).mean() > allowed
