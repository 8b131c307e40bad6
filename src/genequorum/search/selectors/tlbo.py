"""Teaching-learning-based optimisation (Rao, Savsani and Vakharia 2011)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    keep_improved,
    partners,
    scatter,
    uniform,
)


def search(objective: Objective, rng: np.random.Generator, *, population: int = 14) -> None:
    learners, costs = scatter(objective, rng, population)
    everyone = np.arange(population)

    def learn(lessons: np.ndarray) -> None:
        lessons *= uniform(rng, *lessons.shape)
        lessons += learners
        keep_improved(objective, learners, costs, confine(lessons))

    while objective.remaining:
        # Measured from the middle of the box: from a corner, a teaching factor of 2 would pull
        # every coordinate down, whatever the costs say.
        teacher, mean = learners[costs.argmin()] - 0.5, learners.mean(axis=0) - 0.5
        learn(np.stack([teacher - mean, teacher - 2 * mean])[rng.integers(2, size=population)])
        peers = partners(rng, everyone, population)
        lessons = learners[peers] - learners
        lessons *= np.where(costs[peers] < costs, 1, -1).astype(np.float32)[:, None]
        learn(lessons)
