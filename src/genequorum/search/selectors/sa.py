"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983), with geometric cooling."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    scatter,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    temperature: float | None = None,
    cooling: float | None = None,
    moves: int = 20,
) -> None:
    """`moves` neighbours are tried at each temperature."""
    current, costs = scatter(objective, rng, 1)
    cost = float(costs[0])
    # A move changes from one coordinate to 1% of them, evenly on a log scale.
    widest = max(2.0, objective.dimensions / 100)

    def sizes() -> np.ndarray:
        return (widest ** rng.random(min(moves, objective.remaining))).astype(np.int64)

    if temperature is None and objective.remaining:
        probe_sizes = sizes()
        probes = current.repeat(len(probe_sizes), axis=0)
        objective.space.mutate(probes, probe_sizes, rng)
        temperature = 0.3 * float(np.abs(objective(probes, current) - cost).mean())
    heat = temperature or 0.0
    if cooling is None:
        cooling = 0.03 ** (moves / objective.budget)

    while objective.remaining:
        steps = sizes()
        # Metropolis's rule, drawn first: the most that a neighbour may be worse by.
        allowances = heat * rng.standard_exponential(len(steps))
        for size, allowance in zip(steps[:, None], allowances.tolist(), strict=True):
            neighbour = current.copy()
            objective.space.mutate(neighbour, size, rng)
            new_cost = objective(neighbour, current, cost + allowance).item()
            if new_cost <= cost + allowance:
                current, cost = neighbour, new_cost
        heat *= cooling
