"""Genetic algorithm (Holland 1975): roulette on ranks, one-point crossover, elitist survival."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    chance,
    keep_fittest,
    rank_weights,
    roulette,
    scatter,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 20,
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
        parents = roulette(rng, rank_weights(costs), 2 * pairs)
        children = members[parents]
        points = rng.integers(1, max(2, dimensions), pairs).tolist()
        for pair in chance(rng, crossover, pairs).nonzero()[0].tolist():
            tail = slice(points[pair], None)
            children[2 * pair, tail] = members[parents[2 * pair + 1], tail]
            children[2 * pair + 1, tail] = members[parents[2 * pair], tail]
        objective.space.mutate(children, rng.binomial(dimensions, mutation, len(children)), rng)
        keep_fittest(objective, members, costs, children)
