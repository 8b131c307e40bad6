"""Ant colony optimisation: a rank-based ant system (Bullnheimer, Hartl and Strauss 1999)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    uniform,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 20,
    alpha: float = 1.0,
    beta: float = 0.1,
    evaporation: float = 0.3,
    pheromone: float = 1.0,
) -> None:
    """At each coordinate an ant takes the high or the low path, and each path has its trail."""
    dimensions = objective.dimensions
    faintest = 0.5 / max(dimensions, 10)  # No path is ever closed.
    high, low = np.full((2, dimensions), max(pheromone, faintest))
    appeal = beta * np.log(objective.desirability / (1 - objective.desirability))
    ranked = max(1, population // 5)
    shares = np.arange(ranked + 1.0, 0, -1)  # the best route so far, then this round's best ants
    shares /= shares.sum()

    while objective.remaining:
        take_high = (1 + np.tanh((alpha * np.log(high / low) + appeal) / 2)) / 2
        ants = uniform(rng, population, dimensions)
        ants += take_high.astype(np.float32)
        ants /= 2  # above 0.5 with probability take_high
        leaders = ants[objective(ants).argsort(kind="stable")[:ranked]]
        routes = objective.space.decode(np.vstack([objective.best_position, leaders]))
        deposit = shares @ routes
        high = np.maximum(high + evaporation * (deposit - high), faintest)
        low = np.maximum(low + evaporation * (1 - deposit - low), faintest)
