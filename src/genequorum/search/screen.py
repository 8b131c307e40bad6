"""Judge genes one at a time: which are candidates, and in what order they fill a panel."""

import numpy as np

from genequorum.blocks import by_rows
from genequorum.outcome import association
from genequorum.search.sides import Sides, agreement
from genequorum.source.scale import MANY_FEATURES
from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.samples import Samples
from genequorum.splits.units import FEWEST_FEATURES

INELIGIBLE = 1e-9  # not zero, so that such genes keep an order where there are no others
WIDEST_SPREADS = 12  # between the ninth and the first decile of genes
SMALL_UNITS = 0.2  # of the median spread
BEYOND_NOISE = 3.0  # in t, over the largest that so many features of noise would give
LEAST_CONTRAST = 0.25  # of the squared changes, left once their mean is taken off
LEADING = 0.8  # of the largest t statistic


def settle(training: Samples) -> Samples:
    """With the genes that are near zero in every class ruled out, and with settled units."""
    units, eligible = training.units, training.eligible
    for own in training.by_cohort():
        if np.isfinite(floor := units.floors_of(own.cohorts[0])):
            eligible = eligible & above_in_a_class(own, float(floor))
    if eligible.sum() < 2:
        eligible = np.ones_like(eligible)
    training = training.with_settled(eligible, units.shared)
    return training.with_shared(share_a_scale(training)) if units.shared is None else training


def above_in_a_class(training: Samples, floor: float) -> np.ndarray:
    members = cohort_masks(training.outcome.strata).T.astype(np.float32)
    counts = by_rows(
        lambda own: (own >= np.float32(floor)).astype(np.float32) @ members, training.values
    )
    return (counts > members.sum(axis=0) / 2 - 0.1).any(axis=1)


def share_a_scale(training: Samples) -> bool:
    """Not if a short table's spreads differ hugely, or a leading feature has far smaller units."""
    outcome, eligible, values = training.outcome, training.eligible, training.compared
    spread = training.changes[1]
    low, typical, high = np.quantile(spread[eligible], [0.1, 0.5, 0.9])
    if len(spread) < MANY_FEATURES and high > WIDEST_SPREADS * low:
        return False
    if len(spread) < FEWEST_FEATURES:
        # A short list of candidates may all move one way, and would then cancel one another.
        changes = training.changes[0] - training.changes[0].mean(axis=0)
        if changes.var(axis=1).sum() <= LEAST_CONTRAST * (changes**2).mean(axis=1).sum():
            return False
    small = eligible & (spread < SMALL_UNITS * typical) & np.isnan(training.fills)
    strongest = association(values[small], outcome).max(initial=0)
    if strongest < np.sqrt(2 * np.log(max(small.sum(), 1))) + BEYOND_NOISE:
        return True
    return bool(strongest < LEADING * association(values[eligible], outcome).max())


class Strengths:
    """Each gene's squared statistic as a share of the best gene's, where it serves best.

    An F statistic would fill the pool with genes for the one class that is easiest to tell.
    """

    steady_chosen: list[int] = []

    def __init__(self, training: Samples) -> None:
        self.strengths = np.zeros(len(training.values))
        steadiness = agreement(training)
        for statistic in training.outcome.screen(training.compared):
            squared = (statistic * steadiness) ** 2 * np.where(training.eligible, 1, INELIGIBLE)
            self.strengths = np.maximum(self.strengths, squared / max(squared.max(), 1e-20))

    def pool(self, size: int | None) -> np.ndarray:
        return np.argsort(-self.strengths, kind="stable")[:size]

    def panel(
        self,
        size: int,
        forced: np.ndarray,
        among: np.ndarray | None = None,
        votes: np.ndarray | int = 0,
    ) -> np.ndarray:
        """By votes times strength. The half vote keeps genes without any in the screen's order."""
        among = self.pool(None) if among is None else among
        ranking = among[np.argsort(-(votes + 0.5) * self.strengths[among], kind="stable")]
        return np.append(forced, ranking[~np.isin(ranking, forced)][: max(size - len(forced), 0)])


def screen(training: Samples) -> Sides | Strengths:
    """Of settled samples."""
    return Sides(training) if training.units.shared else Strengths(training)
