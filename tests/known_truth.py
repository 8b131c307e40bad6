"""Small simulated inputs with a known truth."""

import numpy as np

from genequorum.splits.design import Design
from genequorum.splits.folds import draw_folds
from genequorum.splits.training import Training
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


def gaussian(samples=80, genes=300, planted=5, effect=1.5, classes=2, seed=0):
    """The first `planted` genes differ between classes."""
    rng = np.random.default_rng(seed)
    labels = np.arange(samples) % classes
    values = rng.normal(size=(genes, samples))
    for gene in range(planted):
        values[gene] += effect * (labels == 1 + gene % (classes - 1))
    return Training(values.astype(np.float32), labels, np.arange(samples), classes)


def design_of(data, count=3, repeats=1):
    samples = np.arange(len(data.labels))
    return Design(
        classes=np.arange(data.n_classes).astype(str),
        samples=samples,
        genes=np.arange(len(data.values)),
        forced=np.zeros(0, dtype=int),
        labels=data.labels,
        groups=data.groups,
        batches=0 * samples,
        folds=draw_folds(data.labels, data.groups, count, repeats, 0),
    )
