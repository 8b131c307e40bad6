"""Fuse decisions by Borda count."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from genequorum.evaluate.predictions import Outcome

TIE_BREAK = 1e-3  # far less than the half point that separates two totals


def borda(model: str, outcomes: Sequence[Outcome], genes: int) -> Outcome:
    """Each decision ranks the classes. A class scores its share of all rank points."""
    probabilities = np.array([outcome.scores for outcome in outcomes])
    decided = np.eye(probabilities.shape[-1])[[outcome.decisions for outcome in outcomes]]
    points = (rankdata(probabilities + 2 * decided, axis=-1) - 1).sum(axis=0)
    points += TIE_BREAK * probabilities.mean(axis=0)
    return Outcome.of(model, points / points.sum(axis=1, keepdims=True), genes)
