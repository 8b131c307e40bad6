"""Simple methods on the same folds as the panel."""

import numpy as np

from genequorum.evaluate.methods import Method, baseline
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.split import Choice, search_and_vote
from genequorum.model.tuning import RIDGE, Tuning, fit_model, tune_size
from genequorum.outcome import Calibration
from genequorum.search.screen import rank_genes
from genequorum.search.selection import tasks_of
from genequorum.seeds import stream
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Scoring, Search

RANDOM_PANELS = 10


def ridge(
    fold: Fold,
    method: Method,
    genes: np.ndarray,
    calibration: Calibration | None = None,
    ranked: bool = True,
) -> Entry:
    tuning = Tuning(len(genes), calibration, {"unranked": not ranked})
    model = fit_model(fold.training.of_genes(genes), RIDGE, tuning, seed=0)
    return Entry(method, model.predict(fold.test[genes]), genes)


def strongest(choice: Choice) -> np.ndarray:
    """As many of the screen's genes as the panel has."""
    pool, size = choice.ballot.pool, len(choice.panel)
    return (pool if size <= len(pool) else rank_genes(choice.training))[:size]


def random_search(fold: Fold, search: Search, seed: int) -> np.ndarray:
    """The ranking from as many searches and evaluations as the recipe's, all drawn at random."""
    first = next(iter(search.fitness))
    blind = {
        "selectors": {"random": {}},
        "fitness": {first: search.fitness[first]},
        "fold_rounds": len(tasks_of(search, fold.split)),
    }
    search = search.model_copy(update=blind)
    return search_and_vote(fold.training, search, None, seed, fold.split).ranking()


def clinical(fold: Fold, covariates: np.ndarray) -> Entry:
    training = fold.training
    known = Samples.of(covariates[:, training.origins], training.outcome).filled("median")
    own = Fold(known, covariates[:, fold.places], fold.places, fold.split, fold.repeat)
    return ridge(own, baseline("clinical"), np.arange(len(covariates)), ranked=False)


def apparent_baselines(fold: Fold, choice: Choice, settings: Scoring) -> list[Entry]:
    """Like the panel in this estimate, the t-test has seen all samples."""
    entries = [fold.guess(baseline("majority"))]
    if "t_test" in settings.baselines.methods:
        entries += [ridge(fold, baseline("t_test"), strongest(choice), choice.tuning.calibration)]
    return entries


def held_out_baselines(
    fold: Fold, choice: Choice, covariates: np.ndarray | None, settings: Scoring, seed: int
) -> list[Entry]:
    from genequorum.evaluate.lasso import tuned_lasso  # Numba, which readers of scores can spare

    methods, size, training = settings.baselines.methods, len(choice.panel), fold.training
    tuning = choice.tuning
    if not tuning.calibration:
        tuning = tune_size(training, choice.panel[:0], [size], choice.seed)
    entries = [fold.guess(baseline("majority"))]
    if "t_test" in methods:
        entries.append(ridge(fold, baseline("t_test"), strongest(choice), tuning.calibration))
    if "random_search" in methods:
        genes = random_search(fold, settings.search, seed)[:size]
        entries.append(ridge(fold, baseline("random_search"), genes, tuning.calibration))
    if "lasso" in methods:
        found = tuned_lasso(training, training.complete(fold.test), choice.seed)
        entries.append(Entry(baseline("lasso"), *found))
    if "random_panel" in methods:
        rng = stream(seed, "random panels", fold.split)
        draws = [rng.choice(len(fold.test), size, replace=False) for _ in range(RANDOM_PANELS)]
        entries += [ridge(fold, baseline("random_panel"), own, ranked=False) for own in draws]
    return entries if covariates is None else [*entries, clinical(fold, covariates)]
