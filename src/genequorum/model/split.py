"""One split, from its training samples to its model. The rules and the estimators both run this."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from genequorum.consensus.votes import Ballot, hold_vote
from genequorum.model.model import Model
from genequorum.model.tuning import SIZES, Tuning, fit_model, tune_learner, tune_size
from genequorum.outcome import Prediction
from genequorum.search.screen import Strengths, screen, settle
from genequorum.search.selection import Selection, select_genes, tasks_of
from genequorum.search.sides import Sides
from genequorum.seeds import derive_seed
from genequorum.splits.samples import Samples, Unseen
from genequorum.study.recipe import Choosing, Search

Starmap = Callable[[Callable[..., Selection], list[tuple]], Iterable[Selection]]


@dataclass(frozen=True)
class Choice:
    """What one split chose, and the samples that chose it."""

    training: Samples
    screened: Sides | Strengths
    ballot: Ballot
    panel: np.ndarray
    """Best first."""
    tuning: Tuning
    model: Model
    seed: int

    def predict(self, unseen: Unseen) -> Prediction:
        """From the normalised values of all genes."""
        return self.model.predict(self.training.measured(unseen.of_genes(self.panel)))


def search_and_vote(
    training: Samples,
    search: Search,
    round_share: float | None,
    seed: int,
    split: int,
    starmap: Starmap = itertools.starmap,
) -> Ballot:
    """Of settled samples."""
    pool = screen(training).pool(search.pool_size)
    genes = np.sort(pool)
    shared = (training.of_genes(genes), genes, search, seed)
    selections = starmap(select_genes, [(*shared, task) for task in tasks_of(search, split)])
    return hold_vote(list(selections), round_share, pool)


def panel_seed(seed: int, split: int) -> int:
    return derive_seed(seed, "panel", split)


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
    consensus, final, training = settings.consensus, settings.final, settle(training)
    ballot = ballot or search_and_vote(
        training, settings.search, consensus.round_share, seed, split, starmap
    )
    if not consensus.allows_contrast:
        training = training.with_shared(False)
    among, votes, seed = ballot.pool, ballot.votes(), panel_seed(seed, split)
    wanted = SIZES[bool(training.units.shared) :] if consensus.size == "auto" else (consensus.size,)
    if consensus.thresholds:
        among, votes = (own[votes >= consensus.thresholds[0]] for own in (among, votes))
        wanted = (len(training.values),)
    sizes = sorted({min(size, len(np.union1d(among, forced))) for size in wanted})
    tuning, screened = tune_size(training, forced, sizes, seed), screen(training)
    panel = screened.panel(tuning.size, forced, among, votes)
    chosen = training.of_genes(panel)
    if final.model != "ridge" and len(panel):
        tuning = tune_learner(chosen, final, seed)
    return Choice(
        training, screened, ballot, panel, tuning, fit_model(chosen, final, tuning, seed), seed
    )
