"""Simple methods on the same folds as the panel, and under the same rule for making a call."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from genequorum.evaluate.methods import Method, baseline
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.split import Choice, search_and_vote
from genequorum.model.tuning import RIDGE, Tuning, fit_model, inner_folds
from genequorum.search.screen import Strengths, screen
from genequorum.search.selection import tasks_of
from genequorum.seeds import stream
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Scoring, Search

RANDOM_PANELS = 10
Fitted = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
"""Genes, and a function from new values of those genes to scores."""


def ridge_on(genes: np.ndarray, training: Samples) -> Fitted:
    model = fit_model(training.of_genes(genes), RIDGE, Tuning(len(genes)), seed=0)
    return genes, lambda values: model.scores(training.units.measured(values))


def t_test(size: int, training: Samples) -> Fitted:
    return ridge_on(Strengths(training).pool(size), training.with_shared(False))


def up_minus_down(size: int, training: Samples) -> Fitted:
    """The mean of the genes that rise most surely, less the mean of those that fall."""
    (statistic,) = training.outcome.screen(training.values)
    order = np.flatnonzero(training.eligible)[np.argsort(statistic[training.eligible])]
    down, up = order[: size // 2], order[size // 2 :][::-1][: size - size // 2]
    genes, sizes = np.append(up, down), [len(up), len(down)]
    weights, known = np.repeat([1, -1] / np.maximum(sizes, 1), sizes), training.of_genes(genes)
    middle = weights @ training.outcome.changes(known.values)[0].mean(axis=0)
    return genes, lambda values: np.outer(weights @ known.complete(values) - middle, [0, 1])


def score_with(
    fold: Fold, method: Method, fit: Callable[[Samples], Fitted], seed: int | None
) -> Entry:
    """With a `seed`, the method is refitted in inner folds, from which it learns its cut-off."""
    training, inner_scores = fold.training, None
    if seed is not None:
        inner_scores = np.zeros(training.outcome.targets.shape)
        for test, inner, values in inner_folds(training, seed):
            genes, scores = fit(inner)
            inner_scores[test] = scores(values[genes])
    genes, scores = fit(training)
    calibration = training.outcome.calibrate(True, inner_scores)
    return Entry(method, calibration.apply(scores(fold.test[genes])), genes)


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


def clinical(fold: Fold, covariates: np.ndarray, seed: int | None) -> Entry:
    training = fold.training
    known = Samples.of(covariates[:, training.origins], training.outcome, training.groups)
    own = replace(fold, training=known.filled("median"), test=covariates[:, fold.places])
    return score_with(
        own, baseline("clinical"), partial(ridge_on, np.arange(len(covariates))), seed
    )


def apparent_baselines(fold: Fold, strongest: np.ndarray | None) -> list[Entry]:
    """Like the panel in this estimate, the t-test has seen all samples."""
    entries = [fold.guess(baseline("majority"))]
    if strongest is not None:
        ordinary = replace(fold, training=fold.training.with_shared(False))
        entries.append(score_with(ordinary, baseline("t_test"), partial(ridge_on, strongest), None))
    return entries


def held_out_baselines(
    fold: Fold, choice: Choice, covariates: np.ndarray | None, settings: Scoring, seed: int
) -> list[Entry]:
    from genequorum.evaluate.lasso import tuned_lasso  # Numba, which readers of scores can spare

    methods, size, training = settings.baselines.methods, len(choice.panel), fold.training
    fits: list[tuple[str, Callable[[Samples], Fitted]]] = []
    if "t_test" in methods:
        fits.append(("t_test", partial(t_test, size)))
    if "up_minus_down" in methods and training.outcome.targets.shape[1] == 2:
        fits.append(("up_minus_down", partial(up_minus_down, size)))
    if "random_search" in methods:
        fits.append(
            ("random_search", partial(ridge_on, random_search(fold, settings.search, size, seed)))
        )
    if "random_panel" in methods:
        rng, eligible = stream(seed, "random panels", fold.split), np.flatnonzero(training.eligible)
        draws = (rng.permutation(eligible)[:size] for _ in range(RANDOM_PANELS))
        fits += [("random_panel", partial(ridge_on, genes)) for genes in draws]
    inner_seed = choice.seed if settings.operating_point else None
    entries = [fold.guess(baseline("majority"))]
    entries += [score_with(fold, baseline(name), fit, inner_seed) for name, fit in fits]
    if "lasso" in methods:
        found = tuned_lasso(training, training.complete(fold.test), choice.seed)
        entries.append(Entry(baseline("lasso"), *found))
    return entries if covariates is None else [*entries, clinical(fold, covariates, inner_seed)]
