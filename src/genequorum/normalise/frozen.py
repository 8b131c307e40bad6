"""A cohort's normalisation, kept so that a new sample can be treated alone in the same way."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from genequorum.errors import InputError
from genequorum.normalise.depth import thin
from genequorum.normalise.tmm import PRIOR_COUNT, log_cpm, raw_factor
from genequorum.source.scale import FAILED_WELLS, Scale

CALIBRATION_SAMPLES = 200


@dataclass
class FrozenNormalisation:
    scale: Scale
    genes: list[str]
    offset: float = 1.0
    """Linear values: what is added before the logarithm."""
    reference: list[float] | None = None
    """Counts: the cohort's average profile, which is no individual's."""
    factor_scale: float = 1.0
    """Counts: what brings a factor against `reference` in line with the cohort's own factors."""
    mean_size: float = 1.0
    """Counts: the cohort's mean library size, which sets the prior count."""
    depth: float | None = None
    """Counts: the depth that deeper libraries are thinned to, if any."""

    @classmethod
    def from_counts(
        cls, genes: list[str], counts: np.ndarray, factors: np.ndarray, depth: float | None
    ) -> Self:
        """Pool a cohort's counts, as they went into TMM, into one reference."""
        sizes = counts.sum(axis=0, dtype=float) * factors
        mean_size = float(sizes.mean())
        # A geometric mean, because a few samples dominate many genes' arithmetic mean.
        logs = sum(np.log1p(y * (mean_size / n)) for y, n in zip(counts.T, sizes, strict=True))
        reference = np.expm1(logs / len(sizes)).round(2)
        some = range(0, len(sizes), -(-len(sizes) // CALIBRATION_SAMPLES))
        gaps = [np.log(factors[at] / raw_factor(counts[:, at], reference)) for at in some]
        return cls(
            "counts",
            genes,
            reference=reference.tolist(),
            factor_scale=float(np.exp(np.mean(gaps))),
            mean_size=mean_size,
            depth=depth,
        )

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Normalise `genes` x samples, each sample by itself. NaN (an absent gene) stays NaN."""
        values = np.asarray(values, float)
        if self.scale == "as_is":
            return values
        if self.scale == "ct":
            return np.where(values >= min(FAILED_WELLS), np.nan, -values)
        if self.scale == "linear":
            return np.log2(np.maximum(values, 0) + self.offset)
        if (values < 0).any():
            raise InputError("These values should be raw counts, but some are negative.")
        reference = np.asarray(self.reference)
        normalised = np.full(values.shape, np.nan)
        for at, column in enumerate(values.T):
            counts = np.ascontiguousarray(column)
            if self.depth:
                share_present = reference[~np.isnan(counts)].sum() / reference.sum()
                counts = thin(counts, self.depth * share_present)
            size = np.nansum(counts) * raw_factor(counts, reference) * self.factor_scale
            if size > 0:
                normalised[:, at] = log_cpm(counts, size, self.mean_size)
        return normalised

    @property
    def added(self) -> float | None:
        """What was added before the logarithm, in the units of the normalised values."""
        prior = PRIOR_COUNT * 1e6 / (self.mean_size + 2 * PRIOR_COUNT)
        return {"counts": prior, "linear": self.offset}.get(self.scale)

    def to_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
