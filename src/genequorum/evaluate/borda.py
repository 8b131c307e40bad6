"""Fuse decisions by Borda count."""

from collections.abc import Sequence

import numpy as np

from genequorum.outcome import Prediction
from genequorum.ranks import midranks

TIE_BREAK = 1e-3  # far less than the half point that separates two totals


def borda(predictions: Sequence[Prediction]) -> Prediction:
    """Each decision ranks the classes. A class scores its share of all rank points."""
    decisions, probabilities = map(np.array, zip(*predictions, strict=True))
    decided = np.eye(probabilities.shape[-1])[decisions]
    points = midranks(probabilities + 2 * decided, axis=-1).sum(axis=0)
    points += TIE_BREAK * probabilities.mean(axis=0)
    return Prediction(points.argmax(axis=1), points / points.sum(axis=1, keepdims=True))


def median_score(predictions: Sequence[Prediction]) -> Prediction:
    """For a risk or a value, which ranks no classes, the middle proposal wins."""
    decisions, scores = (np.median(own, axis=0) for own in zip(*predictions, strict=True))
    return Prediction(decisions.round().astype(np.int64), scores)
