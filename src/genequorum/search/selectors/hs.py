"""Harmony search (Geem, Kim and Loganathan 2001), improvising a memory-full at a time."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    keep_fittest,
    mix,
    scatter,
    uniform,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 20,
    memory_rate: float = 0.99,
    pitch_rate: float = 0.1,
    bandwidth: float = 0.2,
) -> None:
    memory, costs = scatter(objective, rng, population)
    columns = np.arange(objective.dimensions, dtype=np.int32)
    while objective.remaining:
        cells = rng.integers(population, size=memory.shape, dtype=np.int32)
        cells *= objective.dimensions
        cells += columns
        harmonies = memory.take(cells)
        # A note is invented, or recalled and perhaps adjusted, so one draw serves both.
        fate, fresh = uniform(rng, 2, *memory.shape)
        harmonies += (fate < memory_rate * pitch_rate) * (fresh * (2 * bandwidth) - bandwidth)
        keep_fittest(objective, memory, costs, confine(mix(fate < memory_rate, harmonies, fresh)))
