"""One run of the whole recipe on permuted outcomes."""

from dataclasses import replace

import numpy as np

from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.predictions import Entry, Fold, cross_validate
from genequorum.evaluate.summary import Scores
from genequorum.inference.permutation import Shuffler
from genequorum.model.split import run_split
from genequorum.seeds import stream
from genequorum.splits.build import outer_folds
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Choosing, Folds


def permuted_score(
    matrix: np.ndarray,
    comparison: Comparison,
    settings: Choosing,
    folds: Folds,
    impute: str,
    seed: int,
    number: int,
) -> float:
    """The panel's held-out headline metric when the outcomes mean nothing."""
    samples, batches = comparison.samples(matrix), comparison.batches
    order = Shuffler(samples, batches).draw(stream(seed, "pipeline permutation", number))
    samples = replace(samples, outcome=samples.outcome.take(order))

    def predict(fold: Fold) -> list[Entry]:
        choice = run_split(fold.training, comparison.forced, settings, seed, fold.split)
        return [Entry(PANEL, choice.predict(fold.test), choice.panel)]

    drawn = outer_folds(samples.outcome, samples.groups, folds, seed)
    scores = Scores(cross_validate(samples, drawn, impute, predict))
    return float(scores.estimate(PANEL, samples.outcome.headline)[0])
