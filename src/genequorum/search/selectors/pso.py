"""Particle swarm optimisation (Kennedy and Eberhart 1995), with inertia falling to 0.4."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    keep_improved,
    scatter,
    uniform,
)


def search(
    objective: Objective,
    rng: np.random.Generator,
    *,
    population: int = 20,
    inertia: float = 0.9,
    cognitive: float = 2.5,
    social: float = 2.0,
    max_speed: float = 0.3,
) -> None:
    positions, costs = scatter(objective, rng, population)
    bests, velocities = positions.copy(), np.zeros_like(positions)
    while objective.remaining:
        own, shared = uniform(rng, 2, *positions.shape)
        velocities *= inertia + (0.4 - inertia) * objective.progress
        velocities += cognitive * own * (bests - positions)
        velocities += social * shared * (objective.best_position - positions)
        positions = confine(positions + velocities.clip(-max_speed, max_speed, out=velocities))
        keep_improved(objective, bests, costs, positions)
