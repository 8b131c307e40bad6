"""What a fit may see. Nothing that takes a `Training` can reach a held-out sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

IMPUTING_NEIGHBOURS = 3


@dataclass(frozen=True)
class Scaling:
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """Rows are genes. A constant gene becomes zero."""
        mean = values.mean(axis=1, dtype=np.float64)
        centred = values - mean[:, None].astype(values.dtype)
        deviation = np.sqrt(np.einsum("gs,gs->g", centred, centred) / values.shape[1])
        return cls(mean, np.where(deviation > 1e-6 * np.abs(mean), deviation, 1.0))

    def apply(self, values: np.ndarray) -> np.ndarray:
        kind = values.dtype
        scaled = values - self.mean[:, None].astype(kind)
        scaled /= self.deviation[:, None].astype(kind)
        return scaled


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows whose products are correlations."""
    return Scaling.fit(values).apply(values) / np.float32(np.sqrt(values.shape[1]))


def impute(training: np.ndarray, others: np.ndarray, method: str) -> tuple[np.ndarray, np.ndarray]:
    """Fill the missing values of both matrices (genes x samples) from `training` alone."""
    if not (np.isnan(training).any() or np.isnan(others).any()):
        return training, others
    from sklearn.impute import KNNImputer, SimpleImputer  # slow to import, and seldom needed

    imputer = {
        "knn": KNNImputer(n_neighbors=IMPUTING_NEIGHBOURS, keep_empty_features=True),
        "median": SimpleImputer(strategy="median", keep_empty_features=True),
        "mode": SimpleImputer(strategy="most_frequent", keep_empty_features=True),
    }[method].fit(training.T)
    filled = imputer.transform(np.hstack([training, others]).T).T.astype(training.dtype, order="C")
    return filled[:, : training.shape[1]], filled[:, training.shape[1] :]


@dataclass(frozen=True)
class Training:
    values: np.ndarray
    """Genes x samples."""
    labels: np.ndarray
    groups: np.ndarray
    n_classes: int

    def of_samples(self, samples: np.ndarray) -> Self:
        indices = np.arange(len(self.labels))[samples]
        return replace(
            self,
            values=self.values.take(indices, axis=1),
            labels=self.labels[indices],
            groups=self.groups[indices],
        )

    def of_genes(self, genes: np.ndarray) -> Self:
        return replace(self, values=np.asarray(self.values[genes]))

    def hold_out(self, test: np.ndarray, method: str = "median") -> tuple[Self, np.ndarray]:
        """The other samples, and the values (never the labels) of the `test` mask, both filled."""
        rest = self.of_samples(~test)
        values, held_out = impute(rest.values, self.values.compress(test, axis=1), method)
        return replace(rest, values=values), held_out

    def filled(self, method: str) -> Self:
        return self.hold_out(np.zeros(len(self.labels), dtype=bool), method)[0]

    @property
    def priors(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.n_classes) / len(self.labels)
