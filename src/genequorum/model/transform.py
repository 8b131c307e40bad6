"""From a panel's genes x samples, with NaN for gaps, to a learner's samples x genes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from genequorum.splits.cohorts import aligned
from genequorum.splits.missing import fill
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling

PSEUDOCOUNT = 0.003  # of the sample's own mean over the panel: a fixed one would bring depth back
LEAST_DEVIATION = 0.25  # of the typical gene's, when judging how unusual a sample is


@dataclass(frozen=True)
class Standardising:
    """Each gene by itself, from values that were normalised as the training cohort's were."""

    fills: np.ndarray
    scaling: Scaling

    def prepared(self, values: np.ndarray) -> np.ndarray:
        return fill(values.astype(np.float64), self.fills)

    def z_scores(self, values: np.ndarray) -> np.ndarray:
        return self.scaling.apply(self.prepared(values)).T

    @property
    def divisors(self) -> np.ndarray:
        return self.scaling.deviation

    def scaled(self, prepared: np.ndarray) -> np.ndarray:
        return (prepared.T - self.scaling.mean) / self.divisors

    def apply(self, values: np.ndarray) -> np.ndarray:
        return self.scaled(self.prepared(values))


@dataclass(frozen=True)
class SelfNormalising(Standardising):
    """Each gene against the sample's own mean over the panel, which cancels any constant.

    It takes log2 values, with minus infinity for a gene that was not detected.
    """

    typical: np.ndarray
    lowest: np.ndarray
    pseudocount: float

    @classmethod
    def fit(cls, training: Samples) -> Self:
        values, share = (
            training.values,
            PSEUDOCOUNT * training.units.offsets_of(training.cohorts).any(),
        )
        levels = (training.typical(), aligned(values, training.outcome).min(axis=1) - 1.0)
        unscaled = cls(training.new_fills(), Scaling(*levels), *levels, float(share))
        prepared = aligned(unscaled.prepared(training.measured()), training.outcome)
        deviations = prepared.std(axis=1)
        least = max(LEAST_DEVIATION * np.sqrt((deviations**2).mean()), 1e-6)
        return replace(unscaled, scaling=Scaling(prepared.mean(axis=1), deviations.clip(least)))

    @property
    def divisors(self) -> np.ndarray:
        """One scale for all genes, or weights that sum to zero would not cancel a constant."""
        return np.sqrt((self.scaling.deviation**2).mean(keepdims=True))

    def prepared(self, values: np.ndarray) -> np.ndarray:
        seen, logs = np.isfinite(values), values.astype(np.float64)
        # Brought to the training level, so that a gap's fill is right at any depth.
        logs -= np.where(seen, logs - self.typical[:, None], 0).sum(axis=0) / seen.sum(axis=0).clip(
            1
        )
        logs = fill(logs, self.fills)
        if self.pseudocount:
            amounts = np.exp2(logs.clip(-1000, 1000))
            logs = np.log2(amounts + self.pseudocount * amounts.mean(axis=0))
        logs = np.where(np.isneginf(logs), self.lowest[:, None], logs)
        return logs - logs.mean(axis=0)


def fit_transform(training: Samples) -> Standardising:
    if training.units.shared and len(training.values):
        return SelfNormalising.fit(training)
    return Standardising(
        training.new_fills(), Scaling.fit(aligned(training.values, training.outcome))
    )
