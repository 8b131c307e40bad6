"""What papers score beside the panel: a drawn ensemble, and the correlation baseline."""

import numpy as np

from genequorum.evaluate.grid import classify
from genequorum.evaluate.methods import Method, baseline
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.learners import Ensemble, softmax
from genequorum.model.model import Model
from genequorum.model.split import Choice
from genequorum.outcome import Prediction
from genequorum.protocols.correlation import Correlations, count_correlations
from genequorum.seeds import stream
from genequorum.splits.cohorts import aligned
from genequorum.study.recipe import Scoring


def ensemble_parts(fold: Fold, genes: np.ndarray, model: Model, seed: int) -> list[Entry]:
    """Each learner alone, and a prediction drawn from one of them by weight."""
    methods, learner = [Method("learner", n) for n in ("forest", "svm", "draw")], model.learner
    if not isinstance(learner, Ensemble):
        return [fold.guess(method) for method in methods]
    samples = model.transform.apply(fold.measured(genes))
    forest, svm = softmax(learner.forest.scores(samples)), softmax(learner.svm.scores(samples))
    from_forest = stream(seed, "draw", fold.split).random((len(samples), 1)) < learner.forest_weight
    return [
        Entry(method, Prediction(scores.argmax(axis=1), scores), genes)
        for method, scores in zip(
            methods, (forest, svm, np.where(from_forest, forest, svm)), strict=True
        )
    ]


class PaperMethods:
    """An evaluation's `extra`. It adds nothing unless the recipe asks."""

    def __init__(self, settings: Scoring, seed: int) -> None:
        self.settings, self.seed = settings, seed
        self.counted_for: Choice | None = None
        self.correlations = Correlations(np.zeros(0), {})

    def __call__(self, fold: Fold, choice: Choice, model: Model) -> list[Entry]:
        final, entries = self.settings.final, []
        if final.model == "ensemble":
            entries += ensemble_parts(fold, choice.panel, model, self.seed)
        if top := self.settings.baselines.correlation:
            if choice is not self.counted_for:  # all apparent folds share one choice
                self.counted_for = choice
                self.correlations = count_correlations(
                    aligned(choice.training.values, choice.training.outcome)
                )
            genes = self.correlations.top(top)
            entries += classify(fold, baseline("correlation"), genes, final, self.seed)
        return entries
