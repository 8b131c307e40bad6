"""Ant lion optimiser (Mirjalili 2015)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    keep_fittest,
    rank_weights,
    roulette,
    scatter,
)

WALKS = 512  # Each ant draws a walk for each coordinate from this many.


def search(
    objective: Objective, rng: np.random.Generator, *, population: int = 20, narrowing: float = 8.0
) -> None:
    """Traps shrink geometrically, to 1 / `narrowing` of the box."""
    antlions, costs = scatter(objective, rng, population)
    steps = 2 * rng.integers(2, size=(objective.budget // population + 2, WALKS)) - 1
    walks = steps.cumsum(axis=0)
    walks = ((walks - walks.min(axis=0)) / np.ptp(walks, axis=0) - 0.5).astype(np.float32)
    for offsets in walks[1:]:
        if not objective.remaining:
            break
        width = 2 / max(narrowing, 1) ** objective.progress
        traps = antlions[roulette(rng, rank_weights(costs), population)]
        # An ant is the mean of a walk in a trap and a walk around the elite.
        wander = offsets[rng.integers(WALKS, size=(2, *antlions.shape))].sum(axis=0)
        ants = (traps + objective.best_position + width * wander) / 2
        keep_fittest(objective, antlions, costs, confine(ants))
