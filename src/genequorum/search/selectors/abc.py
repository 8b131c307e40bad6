"""Artificial bee colony (Karaboga 2005), with the modification rate of Akay and Karaboga (2012)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    partners,
    rank_weights,
    roulette,
    scatter,
    uniform,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 10,
    limit: int = 200,
    modification: float = 0.3,
) -> None:
    """Half the bees are employed, one at each food source, and half are onlookers."""
    size, dimensions = population // 2, objective.dimensions
    sources, costs = scatter(objective, rng, size)
    failures = np.zeros(size, int)
    changes = max(1, round(modification * dimensions))

    def forage(visited: np.ndarray) -> None:
        trials = sources[visited]
        rows = np.arange(size)[:, None]
        columns = rng.integers(dimensions, size=(size, changes))
        own = trials[rows, columns]
        other = sources[partners(rng, visited, size)[:, None], columns]
        trials[rows, columns] = confine(own + (2 * uniform(rng, size, changes) - 1) * (own - other))
        trial_costs = objective(trials, sources, costs[visited])
        for source, trial, cost in zip(visited.tolist(), trials, trial_costs.tolist(), strict=True):
            failures[source] = 0 if cost < costs[source] else failures[source] + 1
            if cost <= costs[source]:
                sources[source], costs[source] = trial, cost

    while objective.remaining:
        forage(np.arange(size))
        forage(roulette(rng, rank_weights(costs), size))
        if failures.max() > limit:
            exhausted = [failures.argmax()]
            sources[exhausted], costs[exhausted] = scatter(objective, rng, 1)
            failures[exhausted] = 0
