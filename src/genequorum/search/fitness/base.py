"""What every fitness classifier offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable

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

    def by_fold(self) -> tuple[np.ndarray, np.ndarray]:
        """Samples in a run for each fold, after those in none, and where each run ends."""
        return self.folds.argsort(kind="stable").astype(np.uint32), np.bincount(
            self.folds + 1
        ).cumsum()

    def by_class(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Samples in a run for each class, the largest last; the runs' labels; 0 and their ends."""
        sizes = np.bincount(self.labels)
        labels = sizes.argsort(kind="stable")
        samples = np.lexsort((self.folds, labels.argsort()[self.labels])).astype(np.uint32)
        return samples, labels, np.r_[0, sizes[labels].cumsum()]

    def predict(self, genes: np.ndarray) -> Prediction:
        """Out-of-fold decisions[sample] and probabilities[sample, class] from these genes.

        A sample in no test fold gets decision 0 and equal probabilities.
        """
        masks = np.zeros((1, len(self.values)), dtype=bool)
        masks[0, genes] = True
        decisions, probabilities = self.predict_each(masks, lambda: masks[:0])
        return decisions[0], probabilities[0]

    def predict_each(self, masks: np.ndarray, parents: Parents) -> Prediction:
        """The same with a leading axis for the rows of masks, which came from `parents()`.

        Kernels take whole batches, because on a small cohort a call costs more than a subset.
        """
        prediction = self._undecided(len(masks))
        self._fill(masks, parents, *prediction)
        return prediction

    @abstractmethod
    def _fill(
        self, masks: np.ndarray, parents: Parents, decisions: np.ndarray, probabilities: np.ndarray
    ) -> None: ...

    def _undecided(self, subsets: int) -> Prediction:
        probabilities = np.empty((subsets, len(self.labels), self.classes))
        probabilities.fill(1 / self.classes)
        return np.zeros((subsets, len(self.labels)), np.int64), probabilities
