"""How often the panel's 95% intervals hold its true score: python benchmarks/intervals.py [COHORTS]

The truth is the delivered model's score on 4,000 new simulated patients.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from genequorum.classes.outcome import Classes
from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.predictions import Entry, Fold, cross_validate
from genequorum.evaluate.summary import Scores
from genequorum.model.split import run_split
from genequorum.splits.folds import draw_folds
from genequorum.splits.samples import Samples, Unseen
from genequorum.splits.units import Units
from genequorum.study.recipe import Recipe

GENES, PLANTED, NEW = 300, 8, 4000
# Fewer searches than the default, so that thousands of cohorts can be run.
RECIPE = Recipe(search={"selectors": ["ga"], "fitness": ["nb"], "evaluations": 100})
# Each class's patients, and each patient's samples. A paired patient is in both classes.
KINDS = {
    "4 v 4": ((4, 4), 1),
    "10 v 10": ((10, 10), 1),
    "30 v 30": ((30, 30), 1),
    "30 v 3": ((30, 3), 1),
    "90 v 10": ((90, 10), 1),
    "3 classes of 12": ((12, 12, 12), 1),
    "10 v 10, 3 samples each": ((10, 10), 3),
    "15 pairs": ((15, 15), "paired"),
}
EFFECTS = (0, 0.6, 1.0, 1.6)
METRICS = ["auc", "accuracy", "balanced_accuracy", "sensitivity", "specificity"]
NONE = np.zeros(0, dtype=int)


def cohort(sizes: tuple, repeats: int | str, effect: float, rng: np.random.Generator) -> Samples:
    labels = np.repeat(np.arange(len(sizes)), sizes)
    owner = np.arange(len(labels)) % sizes[0] if repeats == "paired" else np.arange(len(labels))
    if repeats != "paired":
        labels, owner = labels.repeat(repeats), owner.repeat(repeats)
    values = rng.normal(size=(GENES, owner.max() + 1))[:, owner] + rng.normal(
        size=(GENES, len(owner))
    )
    values /= 2**0.5
    for gene in range(PLANTED):
        values[gene] += effect * (-1) ** (gene // 2) * (labels == 1 + gene % (len(sizes) - 1))
    outcome = Classes(labels, np.arange(len(sizes)).astype(str), 1 if len(sizes) == 2 else None)
    return Samples.of(values.astype(np.float32) + 8, outcome, owner, units=Units(None))


def covered(kind: str, seed: int) -> pd.Series:
    (sizes, repeats), effect = KINDS[kind], EFFECTS[seed % len(EFFECTS)]
    rng = np.random.default_rng([list(KINDS).index(kind), seed])
    samples = cohort(sizes, repeats, effect, rng)
    new = cohort(tuple(NEW * size // sum(sizes) for size in sizes), 1, effect, rng)

    def predict(fold: Fold) -> list[Entry]:
        choice = run_split(fold.training, NONE, RECIPE, seed, fold.split)
        return [Entry(PANEL, choice.predict(fold.test), choice.panel)]

    folds = draw_folds(samples.outcome.strata, samples.groups, 5, 3, seed)
    table = Scores(cross_validate(samples, folds, "median", predict)).table().set_index("metric")
    delivered = run_split(samples, NONE, RECIPE, seed, 0)
    truth = new.outcome.metrics(delivered.predict(Unseen(new.values, new.cohorts)))
    return pd.Series(truth, dtype=float).between(table["low"], table["high"])[METRICS]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    shares = {
        kind: pd.DataFrame(Parallel(-1)(delayed(covered)(kind, n) for n in range(count))).mean()
        for kind in KINDS
    }
    print(pd.DataFrame(shares).T.rename_axis("cohort").to_markdown(floatfmt=".3f"))
