"""From each class's log score to a decision and probabilities."""

import numpy as np

from genequorum.search.fitness.simd import WIDTH, aligned_zeros, exp, kernel, load, padded, store

# Odds longer than exp(KNEE) are compressed, so that samples keep their order where the exact
# probability would round to 0 or 1. This moves a probability by less than 0.001 a class.
KNEE = np.float32(7)
ONE = np.float32(1).view(np.int32)


def room_for(weights: np.ndarray, order: np.ndarray, ends: np.ndarray) -> tuple:
    """`weights` is [fold, class]. It multiplies the odds, and plays no part in the decision."""
    tested, each = order[ends[0] :], weights.T.astype(np.float32).repeat(np.diff(ends), axis=1)
    classes, samples = each.shape
    return tested, each, np.zeros((2, samples)), aligned_zeros(2, classes, padded(samples))


@kernel
def fill_posteriors(
    scores: np.ndarray, room: tuple, decisions: np.ndarray, probabilities: np.ndarray
) -> None:
    """`scores` is [class, test sample by fold], so that most loops use whole registers."""
    tested, weights, leaders, work = room
    top, winners, odds, factors = leaders[0], leaders[1], work[0], work[1]
    classes, samples = scores.shape
    for s in range(samples):
        top[s], winners[s] = scores[0, s], 0
    for label in range(1, classes):
        for s in range(samples):
            winners[s] = label if scores[label, s] > top[s] else winners[s]
            top[s] = max(top[s], scores[label, s])
    for label in range(classes):
        for s in range(samples):
            gap = np.float32(top[s] - scores[label, s])
            # A float's bits rise with its logarithm.
            beyond = np.float32(max(gap - KNEE, np.float32(0)) + np.float32(1)).view(np.int32) - ONE
            factors[label, s] = weights[label, s] / (
                np.float32(1) + np.float32(beyond) / np.float32(2**23)
            )
            odds[label, s] = -min(gap, KNEE)
        for at in range(0, samples, WIDTH):
            store(odds, (label, at), exp(load(odds, (label, at))) * load(factors, (label, at)))
    for s, sample in enumerate(tested):
        mass = 0.0
        for label in range(classes):
            mass += odds[label, s]
        decisions[sample], share = winners[s], 1 / mass
        for label in range(classes):
            probabilities[sample, label] = odds[label, s] * share
