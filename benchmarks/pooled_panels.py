"""Train on all cohorts of a family but one: python benchmarks/pooled_panels.py DATA"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from families import SEED, SIZES, for_peers, read_together, show
from panel_peers import PEERS
from sklearn.metrics import roc_auc_score
from sklearn.utils.parallel import Parallel, delayed

from genequorum.model.split import run_split, search_and_vote
from genequorum.search.screen import settle
from genequorum.splits.cohorts import aligned, cohort_masks
from genequorum.splits.samples import Samples, Unseen
from genequorum.study.recipe import Recipe

FAMILIES = ("tb", "bladder", "breast")


def our_scores(training: Samples, unseen: Unseen) -> Iterator[tuple[str, int, np.ndarray]]:
    training, none = settle(training), np.zeros(0, int)
    recipe = Recipe().for_outcome(training.outcome.kind)
    ballot = search_and_vote(training, recipe.search, None, SEED, 0)
    voters = {
        "genequorum": ballot.voters,
        "ours, the screen alone": [ballot.voters[0]._replace(genes=none)],
    }
    for size in SIZES:
        for name, own in voters.items():
            sized = Recipe(consensus={"size": size})
            choice = run_split(training, none, sized, SEED, 0, replace(ballot, voters=own))
            yield (
                name,
                size,
                choice.model.scores(choice.training.measured(unseen.of_genes(choice.panel))),
            )


def measure(family: str, samples: Samples, test: np.ndarray) -> list[tuple]:
    training, unseen = samples.hold_out(test)
    scores = [(name, size, own @ [-1, 1]) for name, size, own in our_scores(training, unseen)]
    # The peers also get each cohort's level taken out, without which they would find the cohorts.
    known, new = (
        aligned(training.values.astype(float), training.outcome).T,
        for_peers(samples)[test],
    )
    for name, peer in PEERS.items():
        scores += [(name, size, peer(known, training.outcome.strata, size)(new)) for size in SIZES]
    truth = samples.outcome.strata[test]
    return [
        ("AUC in a left-out cohort", family, *key, roc_auc_score(truth, own))
        for *key, own in scores
    ]


def main(data: Path) -> None:
    families = {name: read_together(data / "cohorts" / name, label="label") for name in FAMILIES}
    found = Parallel(-1)(
        delayed(measure)(name, samples, test)
        for name, samples in families.items()
        for test in cohort_masks(samples.cohorts)
    )
    show([row for rows in found for row in rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
