"""Small simulated inputs with a known truth."""

import numpy as np

from genequorum.classes.outcome import Classes
from genequorum.consensus.votes import hold_vote
from genequorum.evaluate.estimates import Evaluation
from genequorum.evaluate.lasso import Fit, Lassos
from genequorum.protocols.extras import PaperMethods
from genequorum.scored.survival import Survival
from genequorum.scored.value import Value
from genequorum.search.screen import screen, settle
from genequorum.search.selection import run_tasks, tasks_of
from genequorum.splits.build import outer_folds
from genequorum.splits.comparison import Comparison
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling
from genequorum.splits.units import Units
from genequorum.study.recipe import Folds, Recipe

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
    return outer_folds(data.outcome, data.groups, Folds(count=count, repeats=repeats), 0)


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
        folds,
        data.units,
        data.adjusting,
        np.unique(data.cohorts).astype(str),
    )
    splits = [settle(data.hold_out(test, recipe.impute)[0]) for test in comparison.test_masks()]
    pools = [(screen(own).pool(recipe.search.pool_size), own.units.shared) for own in splits]
    ballots = []
    for split, (pool, _) in enumerate(pools):
        tasks = tasks_of(recipe.search, split)
        found = run_tasks(data.values, comparison, pools, recipe.search, recipe.impute, 0, tasks)
        ballots.append([hold_vote(found, recipe.consensus.round_share, pool)])
    return Evaluation(data, forced, ballots, recipe, 0, PaperMethods(recipe, 0))


def several(planted=0, seed=0, shares=(0.2, 0.5, 0.8, 0.3), size=30, genes=200):
    """Each cohort has its own class shares, its own spread, and a large offset for each gene."""
    rng, cohorts = np.random.default_rng(seed), np.arange(len(shares)).repeat(size)
    labels = np.concatenate([np.arange(size) < share * size for share in shares]).astype(np.int64)
    values = rng.normal(size=(genes, len(labels))) * rng.uniform(0.5, 1.5, len(shares))[cohorts]
    values += 3 * rng.normal(size=(genes, len(shares)))[:, cohorts]
    values[:planted] += np.outer((-1) ** np.arange(planted), labels)
    outcome = Classes(labels, np.array(["a", "b"]), 1, cohorts=cohorts)
    return Samples.of(values.astype(np.float32), outcome, units=Units(True))


def scored(kind, samples=150, genes=200, planted=6, seed=0, cohorts=1):
    """Survival with ties and censoring, or a value. The first genes go up and down in turn."""
    rng, numbers = np.random.default_rng(seed), np.arange(samples) % cohorts
    values = rng.normal(size=(genes, samples))
    truth = 0.5 * (-1) ** np.arange(planted) @ values[:planted]
    values += (cohorts > 1) * rng.normal(size=(genes, cohorts))[:, numbers]
    outcome = Value(40 + 5 * (truth + 0.7 * rng.normal(size=samples) + numbers), numbers)
    if kind == "survival":
        times = np.ceil(rng.exponential(20 * np.exp(-truth - numbers / 2)))
        ends = np.ceil(rng.exponential(40, samples))
        outcome = Survival(np.minimum(times, ends), times <= ends, np.array([5.0, 15.0]), numbers)
    return Samples.of(values.astype(np.float32), outcome, units=Units(True))


def scored_recipe(kind, **changes):
    search = {key: own for key, own in SMALL["search"].items() if key != "fitness"}
    return small_recipe(**{"search": search, "final": {}} | changes).for_outcome(kind)


def lasso_weights(values, outcome, penalty):
    """Of the genes as they are, for comparison with other solvers."""
    fit, genes = Fit(*outcome.regressions(), np.arange(values.shape[1])), len(values)
    Lassos(values, Scaling(np.zeros(genes), np.ones(genes)), [fit]).solve([penalty])
    return np.bincount(fit.genes, fit.weights, genes)
