"""Simple methods on the same folds as the panel, and under the same rule for making a call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from genequorum.evaluate.methods import Method, baseline, no_genes, top_genes
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.split import Choice, search_and_vote
from genequorum.model.tuning import RIDGE, Tuning, fit_model, inner_folds
from genequorum.search.screen import Strengths, screen
from genequorum.search.selection import tasks_of
from genequorum.seeds import stream
from genequorum.splits.cohorts import aligned
from genequorum.splits.samples import Samples, Unseen
from genequorum.study.recipe import Scoring, Search

RANDOM_PANELS = 10
Fitted = tuple[np.ndarray, Callable[[Unseen], np.ndarray]]
"""Genes, and a function from new samples of those genes to scores."""


def ridge_on(genes: np.ndarray, training: Samples) -> Fitted:
    model = fit_model(training.of_genes(genes), RIDGE, Tuning(len(genes)), seed=0)
    return genes, lambda unseen: model.scores(training.measured(unseen))


def weighted_sum(genes: np.ndarray, weights: np.ndarray, training: Samples) -> Fitted:
    """The weights are given. Only the score's level and spread are learnt, never its sign."""
    known, outcome = training.of_genes(genes), training.outcome
    scores = aligned(weights[None] @ known.values, outcome)
    middle, spread = outcome.changes(scores)[0].mean(), max(scores.std(), 1e-12)

    def score(unseen: Unseen) -> np.ndarray:
        return outcome.from_linear(
            (weights @ known.complete(unseen.values) - middle)[:, None] / spread
        )

    return genes, score


def strongest(size: int, training: Samples) -> Fitted:
    return ridge_on(Strengths(training).pool(size), training.with_shared(False))


def up_minus_down(size: int, training: Samples) -> Fitted:
    """The mean of the genes that rise most surely, less the mean of those that fall."""
    statistic = next(training.outcome.screen(training.compared), np.zeros(len(training.values)))
    order = np.flatnonzero(training.eligible)[np.argsort(statistic[training.eligible])]
    down, up = order[: size // 2], order[size // 2 :][::-1][: size - size // 2]
    sizes = [len(up), len(down)]
    return weighted_sum(
        np.append(up, down), np.repeat([1, -1] / np.maximum(sizes, 1), sizes), training
    )


def score_with(
    fold: Fold, method: Method, fit: Callable[[Samples], Fitted], seed: int | None
) -> Entry:
    """With a `seed`, the method is refitted in inner folds, from which it is calibrated."""
    training, inner_scores = fold.training, None
    if seed is not None:
        inner_scores = np.zeros(training.outcome.targets.shape)
        for test, inner, unseen in inner_folds(training, seed):
            genes, scores = fit(inner)
            inner_scores[test] = scores(unseen.of_genes(genes))
    genes, scores = fit(training)
    calibration = training.outcome.calibrate(True, inner_scores)
    return Entry(method, calibration.apply(scores(fold.test.of_genes(genes))), genes)


def calibration_seed(choice: Choice, settings: Scoring) -> int | None:
    """Inner folds are spared where a baseline's slope changes none of its metrics."""
    needed = settings.operating_point or choice.training.outcome.kind != "classes"
    return choice.seed if needed else None


def random_search(fold: Fold, search: Search, size: int, seed: int) -> np.ndarray:
    """The panel from as many searches and evaluations as the recipe's, all drawn at random."""
    first = next(iter(search.fitness))
    blind = {
        "selectors": {"random": {}},
        "fitness": {first: search.fitness[first]},
        "fold_rounds": len(tasks_of(search, fold.split)),
    }
    ballot = search_and_vote(fold.training, search.model_copy(update=blind), None, seed, fold.split)
    return screen(fold.training).panel(size, ballot.pool[:0], ballot.pool, ballot.votes())


def apparent_baselines(fold: Fold, top: np.ndarray | None, seed: int | None) -> list[Entry]:
    """Like the panel in this estimate, the `top` genes were chosen on all samples."""
    kind = fold.training.outcome.kind
    entries = [fold.guess(no_genes(kind))]
    if top is not None:
        ordinary = replace(fold, training=fold.training.with_shared(False))
        entries.append(score_with(ordinary, top_genes(kind), partial(ridge_on, top), seed))
    return entries


def held_out_baselines(fold: Fold, choice: Choice, settings: Scoring, seed: int) -> list[Entry]:
    from genequorum.evaluate.lasso import tuned_lasso  # Numba, which readers of scores can spare

    methods, size, training = settings.baselines.methods, len(choice.panel), fold.training
    kind, inner_seed = training.outcome.kind, calibration_seed(choice, settings)
    entries = [fold.guess(no_genes(kind))]
    if "t_test" in methods:
        entries.append(score_with(fold, top_genes(kind), partial(strongest, size), inner_seed))
    if "up_minus_down" in methods and training.outcome.targets.shape[1] <= 2:
        fit = partial(up_minus_down, size)
        entries.append(score_with(fold, baseline("up_minus_down"), fit, inner_seed))
    if "random_search" in methods:
        genes = random_search(fold, settings.search, size, seed)
        entry = on_genes(fold, baseline("random_search"), genes, inner_seed)
        if kind != "classes":  # these genes have seen the inner folds, so the panel lends its slope
            scores = ridge_on(genes, training)[1](fold.test.of_genes(genes))
            entry = entry._replace(prediction=choice.model.calibration.apply(scores))
        entries.append(entry)
    if "random_panel" in methods:
        rng, eligible = stream(seed, "random panels", fold.split), np.flatnonzero(training.eligible)
        draws = (rng.permutation(eligible)[:size] for _ in range(RANDOM_PANELS))
        entries += [on_genes(fold, baseline("random_panel"), genes, inner_seed) for genes in draws]
    if "lasso" in methods:
        found = tuned_lasso(training, training.complete(fold.test.values), choice.seed)
        entries.append(Entry(baseline("lasso"), *found))
    return entries


def on_genes(fold: Fold, method: Method, genes: np.ndarray, seed: int | None) -> Entry:
    """A ridge on fixed genes. The others are dropped first, so that inner folds copy less."""
    own = replace(fold, training=fold.training.of_genes(genes), test=fold.test.of_genes(genes))
    entry = score_with(own, method, partial(ridge_on, np.arange(len(genes))), seed)
    return entry._replace(genes=genes)
