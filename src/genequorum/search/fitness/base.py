"""What every fitness classifier offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

Prediction = tuple[np.ndarray, np.ndarray]
Parents = Callable[[], np.ndarray]


class Fitness(ABC):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        # Kernels are compiled once, for exactly these types.
        self.values = np.require(values, np.float32, ["C", "W"])
        self.labels = np.array(labels, np.int64)
        folds = np.asarray(folds)
        names = np.unique(folds[folds >= 0])
        self.folds = np.where(folds >= 0, np.searchsorted(names, folds), -1)
        self.fold_count = len(names)
        self.classes = int(self.labels.max()) + 1
        # training[fold, sample], and each fold's number of training samples in each class
        self.training = self.folds != np.arange(self.fold_count)[:, None]
        self.class_sizes = self.training @ np.eye(self.classes)[self.labels]

    @abstractmethod
    def predict(self, genes: np.ndarray) -> Prediction:
        """Out-of-fold decisions[sample] and probabilities[sample, class] from these genes.

        A sample in no test fold gets decision 0 and equal probabilities.
        """

    def predict_each(self, masks: np.ndarray, parents: Parents) -> Iterator[Prediction]:
        """`predict` for each row of masks. `parents()` gives the masks they came from."""
        for mask in masks:
            yield self.predict(mask.nonzero()[0])

    def _undecided(self) -> Prediction:
        probabilities = np.empty((len(self.labels), self.classes))
        probabilities.fill(1 / self.classes)
        return np.zeros(len(self.labels), np.int64), probabilities
