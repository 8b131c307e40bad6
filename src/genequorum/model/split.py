"""One split, from its training samples to its model. The rules and the estimators both run this."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from genequorum.consensus.votes import Ballot, hold_vote
from genequorum.model.model import Model
from genequorum.model.tuning import SIZES, Tuning, fit_model, top_genes, tune_learner, tune_size
from genequorum.search.screen import screen_pool
from genequorum.search.selection import Selection, select_genes, tasks_of
from genequorum.seeds import derive_seed
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Choosing, Search

Starmap = Callable[[Callable[..., Selection], list[tuple]], Iterable[Selection]]


@dataclass(frozen=True)
class Choice:
    """What one split chose, and the samples that chose it."""

    training: Samples
    ballot: Ballot
    panel: np.ndarray
    """Best first."""
    tuning: Tuning
    model: Model
    seed: int


def search_and_vote(
    training: Samples,
    search: Search,
    round_share: float | None,
    seed: int,
    split: int,
    starmap: Starmap = itertools.starmap,
) -> Ballot:
    pool, strengths = screen_pool(training, search.pool_size)
    genes = np.sort(pool)
    shared = (training.of_genes(genes), genes, search, seed)
    selections = starmap(select_genes, [(*shared, task) for task in tasks_of(search, split)])
    return hold_vote(list(selections), round_share, pool, strengths)


def run_split(
    training: Samples,
    forced: np.ndarray,
    settings: Choosing,
    seed: int,
    split: int,
    ballot: Ballot | None = None,
    starmap: Starmap = itertools.starmap,
) -> Choice:
    """Screen, search, vote and fit. The rules bring the `ballot`, which earlier jobs have kept."""
    consensus, final = settings.consensus, settings.final
    ballot = ballot or search_and_vote(
        training, settings.search, consensus.round_share, seed, split, starmap
    )
    ranking, seed = ballot.ranking(), derive_seed(seed, "panel", split)
    wanted = SIZES if consensus.size == "auto" else (consensus.size,)
    if consensus.thresholds:
        ranking = ranking[np.isin(ranking, ballot.at_least(consensus.thresholds[0]))]
        wanted = (len(training.values),)
    sizes = sorted({min(size, len(np.union1d(ranking, forced))) for size in wanted})
    tuning = tune_size(training, forced, sizes, seed)
    panel = top_genes(ranking, forced, tuning.size)
    chosen = training.of_genes(panel)
    if final.model != "ridge":
        tuning = tune_learner(chosen, final, seed)
    return Choice(training, ballot, panel, tuning, fit_model(chosen, final, tuning, seed), seed)
