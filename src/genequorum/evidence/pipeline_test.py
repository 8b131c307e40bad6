"""One run of the whole recipe on permuted labels."""

from dataclasses import replace

from genequorum.evaluate.panel import fit_panel, search_and_vote
from genequorum.evaluate.predictions import Fold, Outcome, cross_validate
from genequorum.evaluate.summary import fold_scores
from genequorum.evidence.permutation import Shuffler
from genequorum.seeds import stream
from genequorum.splits.design import Design
from genequorum.splits.folds import draw_folds
from genequorum.splits.groups import merge_groups
from genequorum.splits.training import Training
from genequorum.study.recipe import Recipe


def permuted_auc(data: Training, design: Design, recipe: Recipe, seed: int, number: int) -> float:
    """The panel's held-out AUC when the labels mean nothing."""
    shuffler = Shuffler(data.labels, data.groups, design.batches)
    data = replace(data, labels=shuffler.draw(stream(seed, "pipeline permutation", number)))
    units = merge_groups(data.groups, design.batches) if recipe.folds.by == "batch" else data.groups
    folds = draw_folds(data.labels, units, recipe.folds.count, recipe.folds.repeats, seed)

    def predict(fold: Fold) -> list[Outcome]:
        training, consensus = fold.training, recipe.consensus
        ballot = search_and_vote(training, recipe.search, consensus, seed, fold.split)
        model, _ = fit_panel(training, ballot, design.forced, consensus, recipe.final, seed)
        return [Outcome.of("panel", model.probabilities(fold.test), len(model.genes))]

    values, _ = fold_scores(cross_validate(data, folds, recipe.impute, predict), None)
    return float(values["auc"][0])
