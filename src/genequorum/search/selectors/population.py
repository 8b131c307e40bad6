"""Steps that population-based selectors share. Positions are float32, one member a row."""

import numpy as np

from genequorum.search.objective import Objective


def uniform(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.random(shape, np.float32)


def chance(rng: np.random.Generator, probability: float, *shape: int) -> np.ndarray:
    return uniform(rng, *shape) < probability


def mix(mask: np.ndarray, chosen: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """np.where, but several times faster on a random mask."""
    mixed = chosen * mask
    mixed += otherwise * ~mask
    return mixed


def confine(positions: np.ndarray) -> np.ndarray:
    """Bounce off the walls, in place. Clipping would leave many coordinates tied at 1."""
    np.abs(positions, out=positions)
    np.minimum(positions, 2 - positions, out=positions)
    return np.maximum(positions, 0, out=positions)


def scatter(
    objective: Objective, rng: np.random.Generator, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """A random population and its costs."""
    positions = uniform(rng, size, objective.dimensions)
    return positions, objective(positions)


def partners(rng: np.random.Generator, members: np.ndarray, size: int) -> np.ndarray:
    """For each member, a random other one."""
    return (members + rng.integers(1, size, len(members))) % size


def roulette(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    wheel = weights.cumsum()
    return wheel.searchsorted(rng.random(count) * wheel[-1])


def rank_weights(costs: np.ndarray) -> np.ndarray:
    """n for the best of n, down to 1. Costs differ too little to serve as weights themselves."""
    return len(costs) - costs.argsort(kind="stable").argsort()


def keep_improved(
    objective: Objective, positions: np.ndarray, costs: np.ndarray, trials: np.ndarray
) -> None:
    """Each trial replaces its own member, unless it is worse."""
    trial_costs = objective(trials, positions, costs)
    kept = trial_costs <= costs
    positions[kept], costs[kept] = trials[kept], trial_costs[kept]


def keep_fittest(
    objective: Objective, positions: np.ndarray, costs: np.ndarray, trials: np.ndarray
) -> None:
    """The best of members and trials together survive. A trial wins a tie."""
    trial_costs = objective(trials, positions, costs.max())
    order = np.concatenate([trial_costs, costs]).argsort(kind="stable")
    survivors, losers = order[: len(costs)], order[len(costs) :]
    entering, leaving = survivors[survivors < len(trials)], losers[losers >= len(trials)]
    leaving -= len(trials)
    positions[leaving], costs[leaving] = trials[entering], trial_costs[entering]


def encircle(
    rng: np.random.Generator, prey: np.ndarray, hunters: np.ndarray, reach: float
) -> np.ndarray:
    """prey - A |C prey - hunter|, with A in (-reach, reach) and C in (0, 2).

    Measured from the middle of the box, so that low and high values are treated alike.
    """
    stride, emphasis = 2 * uniform(rng, 2, *hunters.shape)
    return prey - reach * (stride - 1) * np.abs(emphasis * (prey - 0.5) - (hunters - 0.5))
