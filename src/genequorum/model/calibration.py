"""Turn scores into predictions, learnt from samples that the scores never saw."""

from collections.abc import Callable

import numpy as np

from genequorum.model.learners import log_softmax, softmax
from genequorum.outcome import Calibration, Prediction

# Above zero, so that samples keep their order even where there is no signal.
SLOPES = (0.02, 20.0)


class Softmax(Calibration):
    """The call is the class whose score stands furthest above its cut-off.

    The offsets are the log class shares for a class-balanced learner, and otherwise zeros.
    """

    def apply(self, scores: np.ndarray) -> Prediction:
        decisions = (scores - self.cutoffs).argmax(axis=1)
        return Prediction(decisions, softmax(self.slope * scores + self.offsets))


class Hazards(Calibration):
    """The risk is a log hazard ratio. The offsets are the log baseline hazards to each horizon."""

    def apply(self, scores: np.ndarray) -> Prediction:
        risks = self.slope * scores
        survival = np.exp(-np.exp(np.minimum(risks + self.offsets, 50)))
        return Prediction(
            (scores > self.cutoffs)[:, 0].astype(np.int64), np.hstack([risks, survival])
        )


class Line(Calibration):
    def apply(self, scores: np.ndarray) -> Prediction:
        return Prediction(np.zeros(len(scores), np.int64), self.slope * scores + self.offsets)


CALIBRATIONS: dict[str, Callable[..., Calibration]] = {
    "classes": Softmax,
    "survival": Hazards,
    "value": Line,
}


def cutoff_for(scores: np.ndarray, labels: np.ndarray, label: int, share: float) -> np.ndarray:
    """Cut-offs at which a new sample of class `label` is found with a chance of `share`."""
    margins = (scores[..., label] - scores[..., 1 - label])[..., labels == label]
    count = margins.shape[-1]
    # Of n margins, a new one falls below the k-th lowest with a chance of k / (n + 1).
    place = np.clip(((1 - share) * (count + 1) - 0.5) / count, 0, 1)
    return np.eye(2)[label] * np.quantile(margins, place, method="hazen")


def fit_slope(scores: np.ndarray, labels: np.ndarray, offsets: np.ndarray) -> float:
    """`scores` is samples x classes, with any leading axes for repeats."""
    from scipy.optimize import minimize_scalar  # slow to import, and `predict` can spare it

    n_classes = scores.shape[-1]
    # Platt's soft targets keep the slope finite when the classes separate.
    doubt = (1 / (np.bincount(labels)[labels] + 2))[:, None]
    targets = np.where(np.eye(n_classes, dtype=bool)[labels], 1 - doubt, doubt / (n_classes - 1))

    def loss(log_slope: float) -> float:
        return -(targets * log_softmax(np.exp(log_slope) * scores + offsets)).mean()

    return float(np.exp(minimize_scalar(loss, bounds=np.log(SLOPES), method="bounded").x))
