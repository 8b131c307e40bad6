"""Whale optimisation algorithm (Mirjalili and Lewis 2016)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    chance,
    confine,
    encircle,
    scatter,
    uniform,
)


def search(objective: Objective, rng: np.random.Generator, *, population: int = 20) -> None:
    whales, _ = scatter(objective, rng, population)
    while objective.remaining:
        reach, best = 2 * (1 - objective.progress), objective.best_position
        # A long stride explores around a random whale, and a short one closes on the best.
        exploring = reach * rng.random(population) >= 1
        prey = np.where(exploring[:, None], whales[rng.integers(population, size=population)], best)
        moved = encircle(rng, prey, whales, reach)
        spiralling = chance(rng, 0.5, population)
        turn = 2 * uniform(rng, int(spiralling.sum()), objective.dimensions) - 1
        spiral = np.exp(turn) * np.cos(2 * np.pi * turn)
        moved[spiralling] = best + np.abs(best - whales[spiralling]) * spiral
        whales = confine(moved)
        objective(whales, best[None], objective.best_cost)
