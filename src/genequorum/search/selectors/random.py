"""Random search: the baseline that every selector must beat."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    uniform,
)


def search(objective: Objective, rng: np.random.Generator, *, population: int = 50) -> None:
    while objective.remaining:
        objective(uniform(rng, population, objective.dimensions), must_beat=objective.best_cost)
