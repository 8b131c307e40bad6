"""Genetic algorithm (Holland 1975): roulette on ranks, uniform crossover, elitist survival."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    chance,
    keep_fittest,
    mix,
    rank_weights,
    roulette,
    scatter,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 16,
    crossover: float = 0.9,
    mutation: float | None = None,
) -> None:
    """`crossover` is the chance that a pair is crossed, and `mutation` that a gene mutates."""
    dimensions = objective.dimensions
    if mutation is None:
        mutation = min(0.5, max(1.5 / dimensions, 0.003))
    members, costs = scatter(objective, rng, population)
    pairs = (population + 1) // 2
    while objective.remaining:
        mothers, fathers = members[roulette(rng, rank_weights(costs), 2 * pairs).reshape(2, -1)]
        swapped = chance(rng, 0.5, pairs, dimensions) & chance(rng, crossover, pairs, 1)
        children = np.concatenate([mix(swapped, fathers, mothers), mix(swapped, mothers, fathers)])
        objective.space.mutate(children, rng.binomial(dimensions, mutation, len(children)), rng)
        keep_fittest(objective, members, costs, children)
