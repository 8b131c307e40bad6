"""What a fit may see. Nothing that takes training samples can reach a held-out one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from genequorum.outcome import Outcome
from genequorum.splits import missing
from genequorum.splits.units import Units


@dataclass(frozen=True)
class Samples:
    values: np.ndarray
    """Genes x samples."""
    outcome: Outcome
    groups: np.ndarray
    """Samples with one number share a fold: a patient's, copies and look-alikes."""
    cohorts: np.ndarray
    origins: np.ndarray
    """Each sample's place in its comparison."""
    fills: np.ndarray
    """What took the place of each gene's missing values; NaN where nothing had to."""
    eligible: np.ndarray
    """The genes that are measured well enough to be candidates."""
    units: Units

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        outcome: Outcome,
        groups: np.ndarray | None = None,
        cohorts: np.ndarray | None = None,
        units: Units | None = None,
    ) -> Self:
        genes, places = len(values), np.arange(values.shape[1])
        groups = places if groups is None else groups
        cohorts = 0 * places if cohorts is None else cohorts
        unfilled = (np.full(genes, np.nan), np.ones(genes, dtype=bool))
        return cls(values, outcome, groups, cohorts, places, *unfilled, units or Units())

    def __len__(self) -> int:
        return len(self.groups)

    def take(self, samples: np.ndarray) -> Self:
        places = np.arange(len(self))[samples]
        return replace(
            self,
            values=self.values.take(places, axis=1),
            outcome=self.outcome.take(places),
            groups=self.groups[places],
            cohorts=self.cohorts[places],
            origins=self.origins[places],
        )

    def of_genes(self, genes: np.ndarray) -> Self:
        values = np.asarray(self.values[genes])
        return replace(self, values=values, fills=self.fills[genes], eligible=self.eligible[genes])

    def with_shared(self, shared: bool | None) -> Self:
        return replace(self, units=self.units._replace(shared=shared))

    def hold_out(self, test: np.ndarray, impute: str = "median") -> tuple[Self, np.ndarray]:
        """The other samples, filled, and the values (never the outcomes) of the `test` mask."""
        return self.take(~test).filled(impute), self.values.compress(test, axis=1)

    def filled(self, impute: str) -> Self:
        rows = np.flatnonzero(np.isnan(self.values.sum(axis=1)))
        if not len(rows):
            return self
        values, fills, eligible = self.values.copy(), self.fills.copy(), self.eligible.copy()
        gaps = np.isnan(values[rows])
        telling = missing.telling_gaps(gaps, self.outcome)
        fills[rows] = missing.typical_values(values[rows], impute)
        fills[rows[telling]] = missing.below_detection(values[rows[telling]])
        eligible[rows] &= telling | (gaps.mean(axis=1) <= 0.5)
        settled = rows[telling] if impute == "knn" else rows
        values[settled] = missing.fill(values[settled], fills[settled])
        values = missing.from_neighbours(values) if impute == "knn" else values
        return replace(self, values=values, fills=fills, eligible=eligible)

    def new_fills(self) -> np.ndarray:
        """What takes the place of a missing value in a new sample, once these are filled."""
        return np.where(np.isnan(self.fills), missing.typical_values(self.values), self.fills)

    def complete(self, values: np.ndarray) -> np.ndarray:
        """New samples of the same genes, filled."""
        return missing.fill(values, self.new_fills()) if np.isnan(values).any() else values
