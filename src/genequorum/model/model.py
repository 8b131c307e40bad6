"""The one model. Folds, frozen files, external cohorts and the estimators all predict with it."""

from dataclasses import dataclass

import numpy as np

from genequorum.outcome import Calibration, Learner, Prediction
from genequorum.splits.missing import fill
from genequorum.splits.scaling import Scaling


@dataclass(frozen=True)
class Model:
    """Its methods take the panel's genes x samples, with NaN where a value is missing."""

    fills: np.ndarray
    scaling: Scaling
    learner: Learner
    calibration: Calibration

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """Samples x genes, as the learner takes them."""
        return self.scaling.apply(fill(values.astype(np.float64), self.fills)).T

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self.learner.scores(self.standardise(values))

    def predict(self, values: np.ndarray) -> Prediction:
        return self.calibration.apply(self.scores(values))
