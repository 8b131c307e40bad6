"""Small simulated inputs with a known truth."""

import numpy as np

from genequorum.classes.outcome import Classes
from genequorum.consensus.votes import hold_vote
from genequorum.evaluate.estimates import Evaluation
from genequorum.protocols.extras import PaperMethods
from genequorum.search.screen import screen, settle
from genequorum.search.selection import run_tasks, tasks_of
from genequorum.splits.comparison import Comparison
from genequorum.splits.folds import draw_folds
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units
from genequorum.study.recipe import Recipe

SMALL = {
    "folds": {"count": 3, "repeats": 1},
    "search": {"selectors": ["ga", "de"], "fitness": ["nb"], "evaluations": 200, "pool": 30},
    "consensus": {"size": 8},
    "final": {"classifiers": ["nb", "knn"]},
    "verdict": {"permutations": 99},
}


def small_recipe(**changes):
    return Recipe(**SMALL | changes)


def classes_of(labels, positive=None):
    return Classes(np.asarray(labels, np.int64), np.arange(max(labels) + 1).astype(str), positive)


def samples_of(values, labels, groups=None, shared=False):
    return Samples.of(values.astype(np.float32), classes_of(labels), groups, units=Units(shared))


def gaussian(samples=80, genes=300, planted=5, effect=1.5, classes=2, seed=0, shared=False):
    """The first `planted` genes differ between classes."""
    rng = np.random.default_rng(seed)
    labels = np.arange(samples) % classes
    values = rng.normal(size=(genes, samples))
    for gene in range(planted):
        values[gene] += effect * (labels == 1 + gene % (classes - 1))
    return samples_of(values, labels, shared=shared)


def folds_of(data, count=3, repeats=1):
    return draw_folds(data.outcome.labels, data.groups, count, repeats, 0)


def evaluation_of(data, folds, recipe, forced=()):
    """Ready to score, after the searches and votes that the workflow's jobs would run."""
    genes, forced = np.arange(len(data.values)), np.array(forced, int)
    comparison = Comparison(
        data.outcome,
        data.origins,
        genes,
        forced,
        data.groups,
        data.cohorts,
        data.cohorts,
        folds,
        data.units,
    )
    splits = [settle(data.hold_out(test, recipe.impute)[0]) for test in comparison.test_masks()]
    pools = [(screen(own).pool(recipe.search.pool_size), own.units.shared) for own in splits]
    ballots = []
    for split, (pool, _) in enumerate(pools):
        tasks = tasks_of(recipe.search, split)
        found = run_tasks(data.values, comparison, pools, recipe.search, recipe.impute, 0, tasks)
        ballots.append([hold_vote(found, recipe.consensus.round_share, pool)])
    return Evaluation(data, forced, ballots, recipe, 0, PaperMethods(recipe, 0))
