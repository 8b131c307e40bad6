"""Grasshopper optimisation (Saremi, Mirjalili and Lewis 2017), with tournament selection."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    chance,
    confine,
    keep_fittest,
    scatter,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 20,
    attraction: float = 0.5,
    length: float = 1.5,
    c_max: float = 2.079,
    c_min: float = 0.00004,
    pressure: float = 0.5,
) -> None:
    """`pressure` is the chance that the fitter of two wins a tournament."""
    swarm, costs = scatter(objective, rng, population)
    targets = swarm.copy()  # the best places found
    while objective.remaining:
        c = c_max + (c_min - c_max) * objective.progress
        forces = np.empty_like(swarm)
        for force, grasshopper in zip(forces, swarm, strict=True):
            gaps = swarm - grasshopper
            lengths = np.abs(gaps)
            # Distances are mapped to [1, 4]: the near repel and the far attract.
            distances = 1 + 3 * lengths / np.maximum(lengths.max(axis=0), 1e-9)
            social = attraction * np.exp(-distances / max(length, 1e-9)) - np.exp(-distances)
            force[:] = (social * np.sign(gaps)).sum(axis=0)
        pairs = rng.integers(population, size=(2, population))
        first_wins = (costs[pairs[0]] <= costs[pairs[1]]) == chance(rng, pressure, population)
        swarm = confine(targets[np.where(first_wins, *pairs)] + c * c / 2 * forces)
        keep_fittest(objective, targets, costs, swarm)
