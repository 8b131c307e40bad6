"""The one model. Folds, frozen files, external cohorts and the estimators all predict with it."""

from dataclasses import dataclass

import numpy as np

from genequorum.model.transform import Standardising
from genequorum.outcome import Calibration, Learner, Prediction


@dataclass(frozen=True)
class Model:
    """Its methods take the panel's genes x samples, with NaN where a value is missing."""

    transform: Standardising
    learner: Learner
    calibration: Calibration

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self.learner.scores(self.transform.apply(values))

    def predict(self, values: np.ndarray) -> Prediction:
        return self.calibration.apply(self.scores(values))


def with_covariates(scores: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """A combined model's features, from a panel's samples x scores and covariates x samples."""
    if scores.shape[1] > 1:
        scores = scores - scores.mean(axis=1, keepdims=True)
    return np.vstack([scores.T, covariates])
