"""What a position in [0, 1]^d stands for, and what a small change to it is."""

import numpy as np
from numba import njit


class Box:
    """Positions are the parameters themselves."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions

    def decode(self, positions: np.ndarray) -> np.ndarray:
        return positions

    def mutate(self, positions: np.ndarray, moves: np.ndarray, rng: np.random.Generator) -> None:
        """Make moves[row] random small changes to each row, in place."""
        cells = self._cells(moves, rng)
        steps = rng.normal(size=len(cells[0])) * 0.5 * 0.02 ** rng.random(len(cells[0]))
        positions[cells] = np.clip(positions[cells] + steps, 0, 1)

    def _cells(self, moves: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rows = np.arange(len(moves)).repeat(moves)
        return rows, rng.integers(self.dimensions, size=len(rows))


class AnySubset(Box):
    """A gene is on above 0.5. If none is, the highest is on."""

    def decode(self, positions: np.ndarray) -> np.ndarray:
        masks = positions > 0.5
        for row in np.nonzero(~masks.any(axis=1))[0]:
            masks[row, positions[row].argmax()] = True
        return masks

    def mutate(self, positions: np.ndarray, moves: np.ndarray, rng: np.random.Generator) -> None:
        cells = self._cells(moves, rng)
        positions[cells] = 1 - positions[cells]


class Capped(Box):
    """Of the genes above 0.5, the highest `limit` are on. If none is, the highest is on."""

    def __init__(self, dimensions: int, limit: int) -> None:
        super().__init__(dimensions)
        self.limit = min(limit, dimensions)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        ordered = positions.copy()
        ordered.partition(self.dimensions - self.limit)
        masks = np.empty(positions.shape, bool)
        _mark_highest(positions, ordered, self.limit, masks)
        return masks

    def mutate(self, positions: np.ndarray, moves: np.ndarray, rng: np.random.Generator) -> None:
        # Flipping any coordinate would seldom touch the panel: most genes are far from it.
        draws = rng.random((len(moves), max(moves.tolist()), 4))
        _exchange(positions, self.decode(positions), self.limit, moves, draws)


@njit(cache=True)
def _mark_highest(
    positions: np.ndarray, ordered: np.ndarray, limit: int, masks: np.ndarray
) -> None:
    rows, genes = positions.shape
    for row in range(rows):
        cutoff, count = max(ordered[row, genes - limit], np.float32(0.5)), 0
        for gene in range(genes):
            masks[row, gene] = positions[row, gene] > cutoff
            count += positions[row, gene] > cutoff
        wanted = limit if cutoff > 0.5 else 1
        if count == 0:
            cutoff = np.float32(0)
            for gene in range(genes - limit, genes):
                cutoff = max(cutoff, ordered[row, gene])
        for gene in range(genes):
            if count >= wanted:
                break
            if positions[row, gene] == cutoff:
                masks[row, gene] = True
                count += 1


@njit(cache=True)
def _exchange(
    positions: np.ndarray, masks: np.ndarray, limit: int, moves: np.ndarray, draws: np.ndarray
) -> None:
    """A move drops a gene (a quarter of moves), adds one if there is room, or does both."""
    rows, genes = positions.shape
    panel = np.empty(genes, np.int64)
    for row in range(rows):
        size = 0
        for gene in range(genes):
            if masks[row, gene]:
                panel[size] = gene
                size += 1
        # Genes that wait above 0.5 would fill every gap, and the panel could never shrink.
        for gene in range(genes):
            value = positions[row, gene]
            positions[row, gene] = value if masks[row, gene] else min(value, np.float32(1) - value)
        for move in range(moves[row]):
            kind, height = draws[row, move, 0], draws[row, move, 1] / 2
            if kind < 0.75 or size == limit:
                positions[row, panel[int(draws[row, move, 2] * size)]] = height
            if kind > 0.25:
                positions[row, int(draws[row, move, 3] * genes)] = 1 - height
