"""The held-out and the apparent estimate of one recipe on one comparison."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from genequorum.consensus.votes import Ballot
from genequorum.evaluate.baselines import (
    apparent_baselines,
    calibration_seed,
    held_out_baselines,
    on_genes,
)
from genequorum.evaluate.grid import classify, score_ballot
from genequorum.evaluate.methods import PANEL, RAW, Method
from genequorum.evaluate.predictions import WHOLE, Entry, Fold, Predictions, cross_validate
from genequorum.evaluate.rivals import Rivals
from genequorum.model.model import Model
from genequorum.model.split import Choice, run_split
from genequorum.model.tuning import SIZES, fit_model
from genequorum.search.screen import Strengths
from genequorum.splits.comparison import ALL_SAMPLES
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Scoring

# The baselines whose stability is reported.
SELECTING = ("t_test", "top_genes", "up_minus_down", "lasso", "random_search")


@dataclass
class Evaluation:
    samples: Samples
    forced: np.ndarray
    ballots: Sequence[Sequence[Ballot]]
    """For each split, its ballot and then any variants."""
    settings: Scoring
    seed: int
    extra: Callable[[Fold, Choice, Model], list[Entry]] = lambda *_: []
    """Further methods, such as a published protocol's."""
    chosen: dict[int, dict[str, Any]] = field(default_factory=dict)
    """By split: the genes of the panel and of the selecting baselines, and the panel's tuning."""

    def choose(self, training: Samples, split: int) -> Choice:
        ballot = self.ballots[split][0]
        choice = run_split(training, self.forced, self.settings, self.seed, split, ballot)
        self.chosen[split] = {
            "genes": {"panel": choice.panel},
            "tuning": choice.tuning.chosen,
            "steady": choice.screened.steady_chosen,
            "shared": choice.training.units.shared,
        }
        return choice

    def entries(self, fold: Fold, choice: Choice, model: Model, split: int) -> list[Entry]:
        """The panel, and the classifiers on all that the searches of `split` chose."""
        settings, genes = self.settings, choice.panel
        entries = [Entry(PANEL, model.predict(fold.measured(genes)), genes)]
        entries += classify(fold, PANEL, genes, settings.final, self.seed)
        for ballot in self.ballots[split]:
            entries += score_ballot(fold, ballot, settings, self.seed)
        return entries + self.extra(fold, choice, model)

    def by_size(self, fold: Fold, choice: Choice) -> list[Entry]:
        ballot, sizes = choice.ballot, [] if self.settings.consensus.thresholds else SIZES
        panels = {
            size: choice.screened.panel(size, self.forced, ballot.pool, ballot.votes())
            for size in sizes[self.samples.units.shared is not False :]
            if size <= min(self.settings.search.pool_size or size, len(fold.test.values))
        }
        return [
            on_genes(fold, Method("size", str(size)), genes, None) for size, genes in panels.items()
        ]

    def held_out(
        self, folds: np.ndarray, rivals: Rivals | None = None, part: slice = WHOLE
    ) -> Predictions:
        def predict(fold: Fold) -> list[Entry]:
            choice = self.choose(fold.training, fold.split)
            fold = replace(fold, training=choice.training)
            entries = self.entries(fold, choice, choice.model, fold.split)
            said, scores = entries[0].prediction, choice.model.scores(fold.measured(choice.panel))
            raw = said._replace(scores=np.hstack([scores, said.scores[:, scores.shape[1] :]]))
            simple = held_out_baselines(fold, choice, self.settings, self.seed)
            selecting = {own.method: genes for own, _, genes in simple if own.method in SELECTING}
            self.chosen[fold.split]["genes"] |= selecting
            simple += (
                rivals.entries(fold, choice, calibration_seed(choice, self.settings))
                if rivals
                else []
            )
            sizes = self.by_size(fold, choice)
            return [*entries, Entry(RAW, raw, choice.panel), *sizes, *simple]

        return cross_validate(self.samples, folds, self.settings.impute, predict, part)

    def apparent(self, scored: Samples, folds: np.ndarray, part: slice = WHOLE) -> Predictions:
        """Choose genes and settings on all samples, then cross-validate only the classifiers."""
        settings = self.settings
        choice = self.choose(self.samples.filled(settings.impute), ALL_SAMPLES)
        strongest = None
        if "t_test" in settings.baselines.methods:
            strongest = Strengths(choice.training).pool(len(choice.panel))

        def predict(fold: Fold) -> list[Entry]:
            fold = replace(fold, training=fold.training.with_shared(choice.training.units.shared))
            panel = fold.training.of_genes(choice.panel)
            model = fit_model(panel, settings.final, choice.tuning, choice.seed)
            entries = self.entries(fold, choice, model, ALL_SAMPLES)
            return entries + apparent_baselines(fold, strongest, calibration_seed(choice, settings))

        return cross_validate(scored, folds, settings.impute, predict, part)
