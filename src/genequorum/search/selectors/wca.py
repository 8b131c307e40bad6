"""Water cycle algorithm (Eskandar, Sadollah, Bahreininejad and Hamdi 2012)."""

import numpy as np

from genequorum.search.objective import Objective
from genequorum.search.selectors.population import (
    confine,
    scatter,
    uniform,
)


def search(
    objective: Objective, rng: np.random.Generator, *, population: int = 30, rivers: int = 3
) -> None:
    """Row 0 is the sea, the next rows are rivers, and the rest are streams."""
    drops, costs = scatter(objective, rng, population)
    order = costs.argsort(kind="stable")
    drops, costs = drops[order], costs[order]
    leaders = min(rivers + 1, population // 2)
    # Rivers flow to the sea. The better a leader, the more streams flow to it.
    intensity = np.arange(leaders, 0, -1).cumsum()
    streams = (np.arange(population - leaders) + 0.5) / (population - leaders)
    target = np.r_[np.zeros(leaders, int), intensity.searchsorted(streams * intensity[-1])]

    def flow(start: int, stop: int, must_beat: np.ndarray | None) -> None:
        rows = slice(start, stop)
        step = drops[target[rows]] - drops[rows]
        step *= 2 * uniform(rng, *step.shape)
        step += drops[rows]
        costs[rows] = objective(confine(step), drops[:leaders], must_beat)
        drops[rows] = step
        for row in range(start, stop):
            if costs[row] < costs[target[row]]:
                pair = [row, target[row]]
                drops[pair], costs[pair] = drops[pair[::-1]], costs[pair[::-1]]

    while objective.remaining:
        flow(leaders, population, costs[target[leaders:]])
        flow(1, leaders, None)
        # Water that has reached the sea evaporates, and rain starts new streams.
        reach = 0.1 * (1 - objective.progress)
        arrived = np.abs(drops - drops[0]).mean(axis=1) < reach
        arrived[1:leaders] |= rng.random(leaders - 1) < 0.1
        inland = leaders + (arrived[target] & (target > 0))[leaders:].nonzero()[0]
        drops[inland] = uniform(rng, len(inland), objective.dimensions)
        coastal = leaders + (arrived & (target == 0))[leaders:].nonzero()[0]
        spray = rng.standard_normal((len(coastal), objective.dimensions), np.float32)
        drops[coastal] = confine(drops[0] + 0.1**0.5 * spray)
