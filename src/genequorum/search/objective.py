"""The cost that selectors minimise. It owns the budget, the trace, the memory and the shortcuts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from genequorum.outcome import SubsetLosses
    from genequorum.search.spaces import Box


class Objective(ABC):
    def __init__(self, space: Box, budget: int) -> None:
        self.space = space
        self.dimensions = space.dimensions
        self.budget = self.remaining = budget
        self.best_position = np.zeros(space.dimensions, np.float32)
        self.best_cost = inf
        self._history: list[float] = []

    def __call__(
        self,
        candidates: np.ndarray,
        parents: np.ndarray | None = None,
        must_beat: np.ndarray | float | None = None,
    ) -> np.ndarray:
        """The cost of each row of `candidates`. Each row spends one evaluation.

        `parents` are the positions that the candidates were made from; work done for them is
        kept. A row may cost infinity if its true cost is above `must_beat` (one number, or one a
        row), and does once the budget is spent.
        """
        count = len(candidates)
        candidates = np.ascontiguousarray(candidates[: self.remaining], np.float32)
        if isinstance(must_beat, np.ndarray):
            bars = must_beat.tolist()
        else:
            bars = [inf if must_beat is None else must_beat] * count
        costs = self._costs(candidates, parents, bars) if len(candidates) else []
        if (lowest := min(costs, default=inf)) < self.best_cost:
            self.best_cost, self.best_position = lowest, candidates[costs.index(lowest)].copy()
        self._history += costs
        self.remaining -= len(costs)
        return np.array(costs + [inf] * (count - len(costs)))

    @abstractmethod
    def _costs(
        self, candidates: np.ndarray, parents: np.ndarray | None, bars: list[float]
    ) -> list[float]: ...

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return 1 - self.remaining / self.budget

    @property
    def trace(self) -> np.ndarray:
        return np.minimum.accumulate(self._history)

    @cached_property
    def desirability(self) -> np.ndarray:
        """A guess, strictly between 0 and 1, at whether each coordinate should be high."""
        return np.full(self.dimensions, 0.5)


class FunctionObjective(Objective):
    def __init__(self, space: Box, budget: int, cost: Callable[[np.ndarray], float]) -> None:
        super().__init__(space, budget)
        self.cost = cost

    def _costs(
        self, candidates: np.ndarray, parents: np.ndarray | None, bars: list[float]
    ) -> list[float]:
        return [float(self.cost(point)) for point in self.space.decode(candidates).astype(float)]


class SubsetObjective(Objective):
    """(1 - size_penalty) x cross-validated loss + size_penalty x share of genes kept."""

    def __init__(
        self,
        space: Box,
        budget: int,
        losses: SubsetLosses,
        size_penalty: float,
        relevance: Callable[[], np.ndarray],
    ) -> None:
        super().__init__(space, budget)
        self.losses, self.size_penalty, self.relevance = losses, size_penalty, relevance
        self.known: dict[bytes, float] = {}
        self.skipped = 0

    def _costs(
        self, candidates: np.ndarray, parents: np.ndarray | None, bars: list[float]
    ) -> list[float]:
        masks = self.space.decode(candidates)
        packed, width = np.packbits(masks, axis=1).tobytes(), (self.dimensions + 7) // 8
        keys = [packed[start : start + width] for start in range(0, len(packed), width)]
        new: dict[bytes, tuple[int, float]] = {}
        for row, key in enumerate(keys):
            if key in self.known or key in new:
                continue
            penalty = self.size_penalty * int.from_bytes(key).bit_count() / self.dimensions
            if penalty > bars[row] and penalty > self.best_cost:
                self.skipped += 1
            else:
                new[key] = row, penalty
        if new:
            if len(new) < len(masks):
                masks = masks[[row for row, _ in new.values()]]
            losses = self.losses(
                masks, lambda: masks[:0] if parents is None else self.space.decode(parents)
            )
            for (key, (_, penalty)), loss in zip(new.items(), losses, strict=True):
                self.known[key] = (1 - self.size_penalty) * loss + penalty
        return [self.known.get(key, inf) for key in keys]

    @cached_property
    def desirability(self) -> np.ndarray:
        """Each gene's rank by its relevance, scaled to (0, 1)."""
        return (self.relevance().argsort(kind="stable").argsort() + 0.5) / self.dimensions
