"""Standardised genes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genequorum.splits.moments import class_moments


@dataclass(frozen=True)
class Scaling:
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """Rows are genes. A constant gene becomes zero."""
        (mean,), squares = class_moments(values, np.zeros(values.shape[1], int), 1)
        deviation = np.sqrt(squares / values.shape[1])
        return cls(mean, np.where(deviation > 1e-6 * np.abs(mean), deviation, 1.0))

    def of_genes(self, genes: np.ndarray) -> "Scaling":
        return Scaling(self.mean[genes], self.deviation[genes])

    def apply(self, values: np.ndarray) -> np.ndarray:
        kind = values.dtype
        scaled = values - self.mean[:, None].astype(kind)
        scaled /= self.deviation[:, None].astype(kind)
        return scaled


def standardised(values: np.ndarray) -> np.ndarray:
    return Scaling.fit(values).apply(values)


def centred_within(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Each row less its mean in each block of columns."""
    members = (blocks[:, None] == np.unique(blocks)).astype(values.dtype)
    return values - values @ (members / members.sum(axis=0)) @ members.T


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows whose products are correlations."""
    return standardised(values) / np.float32(np.sqrt(values.shape[1]))
