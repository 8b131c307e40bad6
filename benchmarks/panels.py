"""Train on each cohort of a family, and test on the others: python benchmarks/panels.py DATA"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pooled_panels
import survival_panels
from families import SEED, SIZES, show
from panel_peers import PEERS
from sklearn.metrics import roc_auc_score
from sklearn.utils.parallel import Parallel, delayed

from genequorum.classes.outcome import Classes
from genequorum.cohort.read import read_cohort
from genequorum.model.inputs import as_log2
from genequorum.model.split import Choice, run_split, search_and_vote
from genequorum.normalise.run import normalise
from genequorum.search.screen import settle
from genequorum.splits.folds import draw_folds, fold_masks
from genequorum.splits.missing import with_medians
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.recipe import Recipe
from genequorum.study.remote import Services

BRIDGING_SAMPLES, DRAWS = 3, 200


@dataclass(frozen=True)
class Study:
    """One cohort, on the genes that its whole family measures."""

    samples: Samples
    rows: np.ndarray
    """Of the family's genes, those that passed the expression filter."""
    measured: np.ndarray
    """Log2 of the values as they are in the file, which is what our model is given."""
    logs: np.ndarray
    """Log2 values or log2(CPM + 1), with gaps filled, which is what the peers are given."""

    def take(self, mask: np.ndarray) -> "Study":
        return Study(self.samples.take(mask), self.rows, self.measured[:, mask], self.logs[:, mask])


Scorer = Callable[[Study], np.ndarray]


def read_family(folder: Path) -> list[Study]:
    cohorts, studies = [], []
    for path in sorted(folder.glob("*.expression.parquet")):
        table = path.with_name(path.name.replace("expression.parquet", "samples.tsv"))
        source = Source(expression=path, samples=table)
        cohorts.append(read_cohort(source, CohortSettings(label="label"), Services()))
    common = reduce(pd.Index.intersection, (cohort.genes.index for cohort in cohorts))
    for cohort in cohorts:
        values = cohort.values[cohort.genes.index.get_indexer(common)]
        normalised = normalise(cohort, NormaliseSettings())
        rows, record = common.get_indexer(normalised.genes["gene"]), normalised.summary
        matrix, logs = normalised.matrix[rows >= 0], values
        if record["scale"] == "counts":
            logs = np.log2(values / cohort.values.sum(axis=0) * 1e6 + 1)
        names, labels = np.unique(cohort.samples["class"].to_numpy(str), return_inverse=True)
        units = Units.of([matrix], [record], None)
        samples = Samples.of(matrix, Classes(labels, names), units=units)
        studies.append(
            Study(samples, rows[rows >= 0], as_log2(values, record["scale"]), with_medians(logs))
        )
    return studies


def our_score(choice: Choice, rows: np.ndarray, test: Study) -> np.ndarray:
    values = test.measured if choice.training.units.shared else test.logs
    if not choice.training.units.shared:
        print("One model is an ordinary one.", file=sys.stderr)
    return choice.model.scores(values[rows[choice.panel]]) @ [-1, 1]


def fit_all(study: Study) -> Iterator[tuple[str, int, Scorer]]:
    training, none = settle(study.samples.filled("median")), np.zeros(0, int)
    ballot = search_and_vote(training, Recipe().search, None, SEED, 0)
    voters = {
        "genequorum": ballot.voters,
        "ours, `contrast` searches alone": [
            own for own in ballot.voters if own.classifier == "contrast"
        ],
        "ours, the four classifiers alone": [
            own for own in ballot.voters if own.classifier != "contrast"
        ],
        "ours, the screen alone": [ballot.voters[0]._replace(genes=none)],
    }
    for size in SIZES:
        for name, own in voters.items():
            recipe = Recipe(consensus={"size": size})
            choice = run_split(training, none, recipe, SEED, 0, replace(ballot, voters=own))
            yield name, size, partial(our_score, choice, study.rows)
        for name, peer in PEERS.items():
            score = peer(study.logs[study.rows].T, training.outcome.strata, size)
            yield name, size, lambda test, score=score: score(test.logs[study.rows].T)


def balanced_accuracy(scores: np.ndarray, labels: np.ndarray) -> float:
    return ((scores[labels == 1] > 0).mean() + (scores[labels == 0] <= 0).mean()) / 2


def bridged(scores: np.ndarray, labels: np.ndarray, training_middle: float) -> float:
    """As `calibrate` does: the classes' midpoint is moved to where it was in training."""
    rng, found = np.random.default_rng(SEED), []
    for _ in range(DRAWS):
        by_class = (rng.permutation(np.flatnonzero(labels == label)) for label in (0, 1))
        drawn = np.concatenate([members[:BRIDGING_SAMPLES] for members in by_class])
        moved = scores - scores[drawn].mean() + training_middle
        found.append(balanced_accuracy(np.delete(moved, drawn), np.delete(labels, drawn)))
    return float(np.mean(found))


def measure(family: str, study: Study, others: list[Study]) -> list[tuple]:
    rows, own = [], study.samples.outcome.strata
    for method, size, score in fit_all(study):
        middle = np.mean([score(study)[own == label].mean() for label in (0, 1)])
        for other in others:
            scores, labels = score(other), other.samples.outcome.strata
            rows.append(("AUC", family, method, size, roc_auc_score(labels, scores)))
            rows.append(("frozen", family, method, size, balanced_accuracy(scores, labels)))
            rows.append(("bridged", family, method, size, bridged(scores, labels, middle)))
    for test in fold_masks(draw_folds(own, study.samples.groups, 5, 1, SEED)):
        for method, size, score in fit_all(study.take(~test)):
            auc = roc_auc_score(own[test], score(study.take(test)))
            rows.append(("same-cohort AUC", family, method, size, auc))
    return rows


if __name__ == "__main__":
    families = {
        name: read_family(Path(sys.argv[1], "cohorts", name)) for name in pooled_panels.FAMILIES
    }
    found = Parallel(-1)(
        delayed(measure)(name, study, [other for other in studies if other is not study])
        for name, studies in families.items()
        for study in studies
    )
    show([row for rows in found for row in rows])
    pooled_panels.main(Path(sys.argv[1]))
    survival_panels.main(Path(sys.argv[1]))
