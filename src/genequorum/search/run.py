"""One search: a selector, a fitness classifier and a budget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from genequorum.outcome import Outcome
from genequorum.search.objective import FunctionObjective, SubsetObjective
from genequorum.search.selectors import load_selector
from genequorum.search.spaces import AnySubset, Box, Capped


@dataclass(frozen=True)
class SearchResult:
    genes: np.ndarray  # sorted rows of `values`; never empty
    cost: float
    trace: np.ndarray  # the best cost after each evaluation
    scored: int  # evaluations that were cross-validated
    remembered: int  # those that repeated a scored subset
    skipped: int  # those that lost on their size alone


def run_search(
    values: np.ndarray,
    outcome: Outcome,
    folds: np.ndarray,
    *,
    selector: str,
    classifier: Any,
    evaluations: int,
    rng: np.random.Generator,
    max_genes: int | None,
    loss: str,
    size_penalty: float,
    selector_parameters: Mapping[str, Any] = {},
    classifier_parameters: Mapping[str, Any] = {},
) -> SearchResult:
    """Search the rows of `values`: any subset of them, or at most `max_genes`."""
    select = load_selector(selector, selector_parameters)
    space: Box = AnySubset(len(values))
    order = np.arange(len(values))
    if max_genes is not None:
        # Ties go to the first gene. Shuffled, no gene collects votes for its place in the pool.
        space, order = Capped(len(values), max_genes), rng.permutation(order)
        values = values[order]
    seed = int(rng.integers(2**32))
    losses = outcome.subset_losses(values, folds, classifier, loss, seed, **classifier_parameters)

    def relevance() -> np.ndarray:
        targets = outcome.targets
        return ((values @ targets) ** 2 / np.maximum((targets**2).sum(axis=0), 1)).sum(axis=1)

    objective = SubsetObjective(space, evaluations, losses, size_penalty, relevance)
    select(objective, rng)
    scored = len(objective.known)
    return SearchResult(
        genes=np.sort(order[space.decode(objective.best_position[None])[0]]),
        cost=objective.best_cost,
        trace=objective.trace,
        scored=scored,
        remembered=evaluations - scored - objective.skipped,
        skipped=objective.skipped,
    )


def minimise(
    cost: Callable[[np.ndarray], float],
    dimensions: int,
    *,
    selector: str,
    evaluations: int,
    rng: np.random.Generator,
    selector_parameters: Mapping[str, Any] = {},
) -> tuple[np.ndarray, float]:
    """The best point found in [0, 1]^dimensions, and its cost."""
    objective = FunctionObjective(Box(dimensions), evaluations, cost)
    load_selector(selector, selector_parameters)(objective, rng)
    return objective.best_position.astype(float), objective.best_cost
