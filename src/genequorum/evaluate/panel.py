"""From training samples to the deployable model. The workflow and the estimators both end here."""

from collections.abc import Callable, Iterable

import numpy as np

from genequorum.consensus.votes import Ballot, hold_vote
from genequorum.evaluate.panel_model import PanelModel
from genequorum.evaluate.tuning import (
    SIZES,
    Tuning,
    fit_model,
    top_genes,
    tune_learner,
    tune_size,
)
from genequorum.search.job import Selection, searches_of, select_genes
from genequorum.search.screen import screen_pool
from genequorum.splits.training import Training
from genequorum.study.recipe import Consensus, Final, Search

Starmap = Callable[[Callable[..., Selection], list[tuple]], Iterable[Selection]]


def one_by_one(function: Callable[..., Selection], calls: list[tuple]) -> list[Selection]:
    return [function(*arguments) for arguments in calls]


def search_and_vote(
    training: Training,
    search: Search,
    consensus: Consensus,
    seed: int,
    split: int,
    starmap: Starmap = one_by_one,
) -> Ballot:
    """What the screen, search and consensus jobs do for one split, in one process."""
    pool, strengths = screen_pool(training, search)
    genes = np.sort(pool)
    shared = (training.of_genes(genes), genes, search, seed)
    selections = starmap(select_genes, [(*shared, *own) for own in searches_of(search, split)])
    return hold_vote(list(selections), consensus, seed, pool, strengths)


def choose_panel(
    training: Training, ballot: Ballot, forced: np.ndarray, consensus: Consensus, seed: int
) -> tuple[np.ndarray, Tuning]:
    """The panel's genes, best first, and how a ridge model of that size is calibrated."""
    ranking = ballot.ranking()
    if consensus.thresholds:
        ranking = ranking[np.isin(ranking, ballot.at_least(consensus.thresholds[0]))]
        sizes = [len(np.union1d(ranking, forced))]
    else:
        wanted = SIZES if consensus.size == "auto" else [consensus.size]
        sizes = sorted({min(size, len(np.union1d(ranking, forced))) for size in wanted})
    tuning = tune_size(training, forced, sizes, seed)
    return top_genes(ranking, forced, tuning.size), tuning


def fit_panel(
    training: Training,
    ballot: Ballot,
    forced: np.ndarray,
    consensus: Consensus,
    final: Final,
    seed: int,
) -> tuple[PanelModel, Tuning]:
    genes, tuning = choose_panel(training, ballot, forced, consensus, seed)
    if final.model != "ridge":
        tuning = tune_learner(training, genes, final, seed)
    return fit_model(training, genes, final, tuning, seed), tuning
