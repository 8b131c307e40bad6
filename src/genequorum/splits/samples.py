"""What a fit may see. Nothing that takes training samples can reach a held-out one."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from genequorum.outcome import Outcome
from genequorum.splits import missing
from genequorum.splits.cohorts import adjusted, aligned, are_several, cohort_masks, on_one_scale
from genequorum.splits.units import Units


class Unseen(NamedTuple):
    """Held-out samples, without their outcomes."""

    values: np.ndarray
    """Genes x samples, with any gaps left in."""
    cohorts: np.ndarray

    def of_genes(self, genes: np.ndarray) -> "Unseen":
        return Unseen(self.values[genes], self.cohorts)


@dataclass(frozen=True)
class Samples:
    values: np.ndarray
    """Genes x samples."""
    outcome: Outcome
    groups: np.ndarray
    """Samples with one number share a fold: a patient's, copies and look-alikes."""
    origins: np.ndarray
    """Each sample's place in its comparison."""
    fills: np.ndarray
    """What took the place of each gene's missing values; NaN where nothing had to."""
    eligible: np.ndarray
    """The genes that are measured well enough to be candidates."""
    units: Units
    adjusting: np.ndarray
    """Covariates x samples that the screen and the searches allow for. Usually there are none."""

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        outcome: Outcome,
        groups: np.ndarray | None = None,
        units: Units | None = None,
        adjusting: np.ndarray | None = None,
    ) -> Self:
        genes, places = len(values), np.arange(values.shape[1])
        groups = places if groups is None else groups
        adjusting = np.zeros((0, len(places))) if adjusting is None else adjusting
        unfilled = (np.full(genes, np.nan), np.ones(genes, dtype=bool))
        return cls(values, outcome, groups, places, *unfilled, units or Units(), adjusting)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def cohorts(self) -> np.ndarray:
        return self.outcome.cohorts

    def take(self, samples: np.ndarray) -> Self:
        places = np.arange(len(self))[samples]
        return replace(
            self,
            values=self.values.take(places, axis=1),
            outcome=self.outcome.take(places),
            groups=self.groups[places],
            origins=self.origins[places],
            adjusting=self.adjusting[:, places],
        )

    def by_cohort(self) -> Iterator[Self]:
        return (
            map(self.take, cohort_masks(self.cohorts))
            if are_several(self.cohorts)
            else iter([self])
        )

    def of_genes(self, genes: np.ndarray) -> Self:
        values = np.asarray(self.values[genes])
        return replace(self, values=values, fills=self.fills[genes], eligible=self.eligible[genes])

    def with_features(self, features: np.ndarray, are_genes: bool = False) -> Self:
        """The same samples, described by other features x samples, each on a scale of its own."""
        own = self.of(features, self.outcome, self.groups).filled("median", are_genes)
        return replace(own, origins=self.origins)

    def with_shared(self, shared: bool | None) -> Self:
        return self.with_settled(self.eligible, shared)

    def with_settled(self, eligible: np.ndarray, shared: bool | None) -> Self:
        """The values are the same, so what has been computed from them is kept."""
        other = copy(self)
        vars(other).update(eligible=eligible, units=self.units._replace(shared=shared))
        return other

    def measured(self, unseen: Unseen | None = None) -> np.ndarray:
        """These samples' values, or others', as a model that is fitted on these takes them."""
        return self.units.measured(*(unseen or (self.values, self.cohorts)))

    def unseen(self, test: np.ndarray) -> Unseen:
        return Unseen(self.values.compress(test, axis=1), self.cohorts[test])

    def hold_out(self, test: np.ndarray, impute: str = "median") -> tuple[Self, Unseen]:
        """The other samples, filled, and those of the `test` mask."""
        return self.take(~test).filled(impute), self.unseen(test)

    @cached_property
    def compared(self) -> np.ndarray:
        """The values by which genes are judged: free of cohorts, and of any covariates."""
        values = aligned(self.values, self.outcome)
        if are_several(self.cohorts) and len(values):
            values = on_one_scale(
                values, self.cohorts, self.values @ self.outcome.levelling().mean(1)
            )
        if len(self.adjusting):
            covariates = self.with_features(self.adjusting).values
            values = adjusted(values, aligned(covariates, self.outcome))
        return values

    @cached_property
    def changes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.outcome.changes(self.compared)

    def filled(self, impute: str, are_genes: bool = True) -> Self:
        """A gene can be missing because it is too low to detect. A patient's age cannot."""
        rows = missing.rows_with_gaps(self.values)
        if not len(rows):
            return self
        values, fills, eligible = self.values.copy(), self.fills.copy(), self.eligible.copy()
        if are_several(self.cohorts):
            parts = [own.filled(impute, are_genes) for own in self.by_cohort()]
            masks = cohort_masks(self.cohorts)
            # A batch without any value of a gene takes the fill of the other batches.
            seen = masks @ ~np.isnan(values[rows].T)
            each = np.array([part.of_genes(rows).new_fills() for part in parts])
            fills[rows] = (each * seen).sum(axis=0) / seen.sum(axis=0).clip(1)
            for mask, part, known in zip(masks, parts, seen, strict=True):
                values[:, mask], eligible = part.values, eligible & part.eligible
                values[np.ix_(rows[~known], mask)] = fills[rows[~known], None]
            return replace(self, values=values, fills=fills, eligible=eligible)
        gaps = np.isnan(values[rows])
        telling = missing.telling_gaps(gaps, self.outcome) & are_genes
        fills[rows] = missing.typical_values(values[rows], impute)
        fills[rows[telling]] = missing.below_detection(values[rows[telling]])
        eligible[rows] &= telling | (gaps.mean(axis=1) <= 0.5)
        settled = rows[telling] if impute == "knn" else rows
        values[settled] = missing.fill(values[settled], fills[settled])
        values = missing.from_neighbours(values) if impute == "knn" else values
        return replace(self, values=values, fills=fills, eligible=eligible)

    def typical(self) -> np.ndarray:
        """Each gene's median, in the average cohort."""
        return np.mean([missing.typical_values(own.values) for own in self.by_cohort()], axis=0)

    def new_fills(self) -> np.ndarray:
        """What takes the place of a missing value in a new sample, once these are filled."""
        return np.where(np.isnan(self.fills), self.typical(), self.fills)

    def complete(self, values: np.ndarray) -> np.ndarray:
        """New samples of the same genes, filled."""
        return missing.fill(values, self.new_fills()) if np.isnan(values).any() else values
