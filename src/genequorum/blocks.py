"""Work on a large matrix a few rows at a time, so that what is made from them stays in cache."""

from collections.abc import Callable, Iterator

import numpy as np

BLOCK_CELLS = 2**16


def row_blocks(height: int, width: int) -> Iterator[slice]:
    step = max(BLOCK_CELLS // max(width, 1), 16)
    return (slice(start, start + step) for start in range(0, height, step))


def by_rows(
    function: Callable[[np.ndarray], np.ndarray],
    values: np.ndarray,
    rows: np.ndarray | None = None,
    into: np.ndarray | None = None,
) -> np.ndarray:
    """`function(values[rows])`, for a function that treats each row by itself."""
    height = len(values if rows is None else rows)
    if into is None:
        nothing = function(np.asarray(values[:0]))
        into = np.empty((height, *nothing.shape[1:]), nothing.dtype)
    for own in row_blocks(height, values.shape[1]):
        into[own] = function(np.asarray(values[own if rows is None else rows[own]]))
    return into
