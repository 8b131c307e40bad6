"""One comparison under one recipe: its samples, candidate genes and outer folds."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.splits.training import Training

ALL_SAMPLES = 0  # the split that gives the delivered panel; outer folds count from 1


def fold_masks(folds: np.ndarray) -> np.ndarray:
    """One mask of test samples for each fold of each repeat (the rows of `folds`)."""
    return np.array([repeat == fold for repeat in folds for fold in range(repeat.max() + 1)])


@dataclass(frozen=True)
class Design:
    classes: np.ndarray
    samples: np.ndarray
    """Columns of the normalised matrix."""
    genes: np.ndarray
    """Rows of the normalised matrix. Later stages number genes by their place in here."""
    forced: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    batches: np.ndarray
    folds: np.ndarray
    """Repeats x samples."""

    def save(self, path: FilePath) -> None:
        write_arrays(path, asdict(self))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return cls(**read_arrays(path))

    def test_masks(self, held_out: bool = True) -> np.ndarray:
        """The held-out samples of each split."""
        nobody = np.zeros((1, len(self.labels)), dtype=bool)
        return np.vstack([nobody, fold_masks(self.folds)]) if held_out else nobody

    def data(self, matrix: np.ndarray, genes: np.ndarray | None = None) -> Training:
        rows = self.genes if genes is None else self.genes[genes]
        values = np.asarray(matrix[rows]).take(self.samples, axis=1)
        return Training(values, self.labels, self.groups, len(self.classes))
