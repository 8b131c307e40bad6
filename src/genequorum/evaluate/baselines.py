"""Simple methods on the same folds as the panel."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from genequorum.evaluate.correlation import Correlations, count_correlations
from genequorum.evaluate.estimates import Panel, apparent_folds, ridge_outcome
from genequorum.evaluate.grid import classify
from genequorum.evaluate.lasso import tuned_lasso
from genequorum.evaluate.panel import search_and_vote
from genequorum.evaluate.predictions import WHOLE, Fold, Outcome, Predictions, cross_validate
from genequorum.evaluate.tuning import tune_size
from genequorum.search.job import searches_of
from genequorum.search.screen import rank_genes
from genequorum.seeds import derive_seed, stream
from genequorum.splits.design import Design
from genequorum.splits.training import Training, impute
from genequorum.study.recipe import Consensus, Recipe

RANDOM_PANELS = 10
NOTHING_FORCED = np.zeros(0, dtype=np.int64)


def random_panels(fold: Fold, size: int, seed: int) -> list[Outcome]:
    rng = stream(seed, "random panels", fold.split)
    draws = [rng.choice(len(fold.test), size, replace=False) for _ in range(RANDOM_PANELS)]
    return [ridge_outcome(fold, "random_panel", genes, ranked=False) for genes in draws]


def random_search(fold: Fold, recipe: Recipe, seed: int) -> np.ndarray:
    """The ranking from as many searches and evaluations as the recipe's, all drawn at random."""
    first = next(iter(recipe.search.fitness))
    blind = recipe.search.model_copy(
        update={
            "selectors": {"random": {}},
            "fitness": {first: recipe.search.fitness[first]},
            "fold_rounds": len(searches_of(recipe.search, fold.split)),
        }
    )
    return search_and_vote(fold.training, blind, Consensus(), seed, fold.split).ranking()


def clinical(fold: Fold, covariates: np.ndarray, test: np.ndarray) -> Outcome:
    known, unknown = impute(covariates[:, ~test], covariates[:, test], "median")
    own = replace(fold, training=replace(fold.training, values=known), test=unknown)
    return ridge_outcome(own, "clinical", np.arange(len(covariates)), ranked=False)


def held_out_baselines(
    data: Training,
    design: Design,
    panels: Mapping[int, Panel],
    covariates: np.ndarray | None,
    recipe: Recipe,
    seed: int,
    part: slice = WHOLE,
) -> tuple[Predictions, dict[str, list[np.ndarray]]]:
    """Their predictions, and the genes that the selecting ones chose in each fold."""
    methods, tests = recipe.baselines.methods, design.test_masks()
    chosen: dict[str, list[np.ndarray]] = {}

    def predict(fold: Fold) -> list[Outcome]:
        panel, own_seed = panels[fold.split], derive_seed(seed, "panel", fold.split)
        size, slope = len(panel.genes), panel.tuning.slope
        if recipe.final.model != "ridge":
            slope = tune_size(fold.training, NOTHING_FORCED, [size], own_seed).slope
        genes = {}
        if "t_test" in methods:
            genes["t_test"] = rank_genes(fold.training)[:size]
        if "random_search" in methods:
            genes["random_search"] = random_search(fold, recipe, seed)[:size]
        outcomes = [fold.priors("majority")]
        outcomes += [ridge_outcome(fold, name, own, slope) for name, own in genes.items()]
        if "lasso" in methods:
            probabilities, genes["lasso"] = tuned_lasso(fold.training, fold.test, own_seed)
            outcomes.append(Outcome.of("lasso", probabilities, len(genes["lasso"])))
        if "random_panel" in methods:
            outcomes += random_panels(fold, size, seed)
        if covariates is not None:
            outcomes.append(clinical(fold, covariates, tests[fold.split]))
        if top := recipe.baselines.correlation:
            connected = count_correlations(fold.training.values).top(top)
            outcomes += classify(fold, "correlation", connected, recipe.final, seed)
        for name, own in genes.items():
            chosen.setdefault(name, []).append(own)
        return outcomes

    return cross_validate(data, design.folds, recipe.impute, predict, part), chosen


def apparent_baselines(
    data: Training, design: Design, panel: Panel, recipe: Recipe, seed: int, part: slice = WHOLE
) -> tuple[Predictions, Correlations | None]:
    """Like the panel in this estimate, the t-test and the correlations see all samples."""
    data, top, size = data.filled(recipe.impute), recipe.baselines.correlation, len(panel.genes)
    correlations = count_correlations(data.values) if top else None
    strongest = rank_genes(data)[:size]

    def predict(fold: Fold) -> list[Outcome]:
        outcomes = [fold.priors("majority")]
        if "t_test" in recipe.baselines.methods:
            outcomes.append(ridge_outcome(fold, "t_test", strongest, panel.tuning.slope))
        if top and correlations:
            outcomes += classify(fold, "correlation", correlations.top(top), recipe.final, seed)
        return outcomes

    scored, folds = apparent_folds(data, design, recipe.apparent, seed)
    return cross_validate(scored, folds, recipe.impute, predict, part), correlations
