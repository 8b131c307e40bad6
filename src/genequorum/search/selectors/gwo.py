"""Grey wolf optimiser (Mirjalili, Mirjalili and Lewis 2014)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    encircle,
    keep_fittest,
    scatter,
)


def search(objective: Objective, rng: np.random.Generator, *, population: int = 20) -> None:
    wolves, costs = scatter(objective, rng, population)
    top = costs.argsort(kind="stable")[:3]
    leaders, leader_costs = wolves[top], costs[top]  # alpha, beta and delta
    while objective.remaining:
        reach = 2 * (1 - objective.progress)
        wolves = confine(np.mean([encircle(rng, leader, wolves, reach) for leader in leaders], 0))
        keep_fittest(objective, leaders, leader_costs, wolves)
