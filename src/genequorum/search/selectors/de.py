"""Differential evolution, DE/rand/1/bin (Storn and Price 1997)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    chance,
    confine,
    keep_improved,
    mix,
    scatter,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 10,
    crossover: float = 0.3,
    weight: float = 0.5,
) -> None:
    members, costs = scatter(objective, rng, population)
    everyone = np.arange(population)
    while objective.remaining:
        # Three different members, none of them the target.
        offsets = 1 + rng.random((population, population - 1)).argsort()[:, :3].T
        base, plus, minus = (everyone + offsets) % population
        donors = members[plus]
        donors -= members[minus]
        donors *= weight
        donors += members[base]
        crossed = chance(rng, crossover, *members.shape)
        crossed[everyone, rng.integers(objective.dimensions, size=population)] = True
        keep_improved(objective, members, costs, mix(crossed, confine(donors), members))
