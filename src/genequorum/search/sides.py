"""Genes for a score that sets some genes against others.

A *side* is the genes that are higher in one class than in another. Two classes give up and down.
"""

from functools import cached_property
from itertools import permutations

import numpy as np

from genequorum.outcome import NO_GENES
from genequorum.splits.cohorts import are_several, cohort_masks
from genequorum.splits.samples import Samples

VOTE_POWER = 4  # of the effect, against the votes: searches also vote for noise that fits together
WEAK = 0.5  # a side's next gene, as a share of the opposite side's


def agreement(training: Samples) -> np.ndarray | float:
    """1 for a gene that moves one way in every cohort, and near 0 for one that turns round."""
    if not are_several(training.cohorts):
        return 1.0
    together, apart = 0.0, 1e-12
    for own in cohort_masks(training.cohorts):
        means = training.outcome.take(own).changes(training.compared[:, own])[0]
        change = (means - means.mean(axis=0)) * np.sqrt(own.sum())
        together, apart = together + change, apart + np.linalg.norm(change, axis=0)
    return np.linalg.norm(together, axis=0) / apart


class Sides:
    def __init__(self, training: Samples) -> None:
        means, spread = training.changes
        self.eligible = np.flatnonzero(training.eligible)
        # Large changes travel to another platform; small ones with a tiny variance do not.
        self.effects = means / (spread + max(np.median(spread[self.eligible]), 1e-12))
        self.effects *= agreement(training)
        sides = list(permutations(range(len(means)), 2))
        self.lower, self.higher = np.array(sides).T
        self.opposite = [sides.index(side[::-1]) for side in sides]
        level, self.unsteadiness = means.mean(axis=0), spread**2 + means.var(axis=0)
        self.doubtful = (level < np.median(level[self.eligible])) | ~training.eligible
        self.doubtful |= (spread == 0) | ~np.isnan(training.fills)
        self.steady_chosen: list[int] = []
        """Those of the last panel."""

    @cached_property
    def steady(self) -> np.ndarray:
        """The steadiest first. Most panels need none, and are spared the sorting."""
        return np.lexsort((self.unsteadiness, self.doubtful))

    def by_side(self, genes: np.ndarray) -> np.ndarray:
        return self.effects[:, genes][self.higher] - self.effects[:, genes][self.lower]

    def leading(self, count: int) -> np.ndarray:
        """Enough of each side's best genes to fill `count` places."""
        effects, each = self.effects[:, self.eligible], min(count, 5 + 4 * count // len(self.lower))
        sides = (
            effects[low] - effects[high] for low, high in zip(self.lower, self.higher, strict=True)
        )
        best = [np.argpartition(own, min(each, len(own)) - 1)[:each] for own in sides]
        return self.eligible[np.unique(best)]

    def pool(self, size: int | None) -> np.ndarray:
        if size is None:
            return np.arange(self.effects.shape[1])
        return self.deal(size, NO_GENES, self.leading(size), 0, with_steady=False)

    def panel(
        self,
        size: int,
        forced: np.ndarray,
        among: np.ndarray | None = None,
        votes: np.ndarray | int = 0,
    ) -> np.ndarray:
        panel = self.deal(
            size, forced, self.leading(size) if among is None else among, votes, with_steady=True
        )
        if len(panel) == len(forced) and len(np.unique(self.by_side(forced).argmax(axis=0))) == 1:
            # Forced genes that all move one way need something to be set against.
            steady = self.steady[~np.isin(self.steady, forced)]
            self.steady_chosen = steady[: -(-len(forced) // 2)].tolist()
            return np.array([*forced, *self.steady_chosen])
        return panel

    def deal(
        self,
        size: int,
        forced: np.ndarray,
        among: np.ndarray,
        votes: np.ndarray | int,
        with_steady: bool,
    ) -> np.ndarray:
        """The sides take turns, each with its best gene by votes and effect.

        A side that has only weak genes left takes steady ones, up to a third of its pair's places,
        and after that passes its turn to the opposite side.
        """
        effects, panel, free = self.by_side(among), forced.tolist(), ~np.isin(among, forced)
        merits = (votes + 0.5) * np.sign(effects) * np.abs(effects) ** VOTE_POWER
        best, served = effects.max(axis=1), self.by_side(forced).clip(0).sum(axis=1)
        turns = np.bincount(self.by_side(forced).argmax(axis=0), minlength=len(effects))
        places, self.steady_chosen = turns.copy(), []
        while len(panel) < size and free.any():
            side = np.lexsort((-best, served, turns))[0]
            other = self.opposite[side]
            own, rival = among[np.where(free, merits[[side, other]], -np.inf).argmax(axis=1)]
            turns[side] += 1
            offered = self.by_side(np.array([own, rival]))
            if with_steady and offered[side, 0] < WEAK * offered[other, 1]:
                if 2 * places[side] < places[other]:
                    own = next(gene for gene in self.steady if gene not in panel)
                    self.steady_chosen.append(own)
                else:
                    own, side = rival, other
            panel.append(own)
            places[side] += 1
            served += self.by_side(np.array([own]))[:, 0].clip(0)
            free &= among != own
        return np.array(panel, dtype=np.int64)
