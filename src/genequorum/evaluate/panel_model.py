"""The deployable model: genes, scaling, a learner and its calibration."""

from dataclasses import dataclass

import numpy as np

from genequorum.evaluate.learners import Learner, softmax
from genequorum.splits.training import Scaling


@dataclass(frozen=True)
class PanelModel:
    genes: np.ndarray
    scaling: Scaling
    learner: Learner
    slope: float
    offsets: np.ndarray
    """Log class shares for a class-balanced learner; otherwise zeros."""

    def standardise(self, values: np.ndarray) -> np.ndarray:
        """From all genes x samples to samples x panel genes."""
        return self.scaling.apply(values[self.genes].astype(np.float64)).T

    def scores(self, values: np.ndarray) -> np.ndarray:
        return self.learner.scores(self.standardise(values))

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        return softmax(self.slope * self.scores(values) + self.offsets)
