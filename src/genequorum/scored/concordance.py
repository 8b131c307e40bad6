"""Harrell's concordance, for many scores at once."""

import numpy as np
from numba import njit


def ordered_pairs(
    scores: np.ndarray, times: np.ndarray, events: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs in which the earlier event has the higher score (a tie is half), and all pairs.

    The last axis holds the samples, and becomes an axis of length one.
    """
    scores, times, events = np.broadcast_arrays(scores, times, events)
    kinds = zip((scores, times, events), (float, float, bool), strict=True)
    counts = _count(*(np.array(own, kind).reshape(-1, own.shape[-1]) for own, kind in kinds))
    wins, pairs = counts.reshape(2, *scores.shape[:-1], 1)
    return wins, pairs


@njit(cache=True)
def _count(scores: np.ndarray, times: np.ndarray, events: np.ndarray) -> np.ndarray:
    counts = np.zeros((2, len(scores)))
    for row in range(len(scores)):
        score, time, event = scores[row], times[row], events[row]
        halves = pairs = 0
        for first in np.flatnonzero(event):
            for other in range(len(score)):
                # Whoever is censored at the time of an event has outlived it.
                later = (time[other] > time[first]) | ((time[other] == time[first]) & ~event[other])
                pairs += later
                halves += later * (
                    np.int64(score[first] > score[other]) + (score[first] >= score[other])
                )
        counts[0, row], counts[1, row] = halves / 2, pairs
    return counts
