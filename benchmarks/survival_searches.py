"""Time each selector over our Cox fitness and over scikit-survival's, on LUAD overall survival.

python benchmarks/survival_searches.py DATA
"""

import sys
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from cohorts import luad_source
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
from threadpoolctl import threadpool_limits

from genequorum.cohort.read import read_cohort
from genequorum.normalise.run import normalise
from genequorum.outcomes.build import outcome_of
from genequorum.scored.survival import Survival
from genequorum.search.run import run_search
from genequorum.splits.folds import assign_folds
from genequorum.splits.scaling import standardised
from genequorum.study.data import CohortSettings, NormaliseSettings
from genequorum.study.recipe import SELECTORS, Search
from genequorum.study.remote import Services

PEER_EVALUATIONS = 40


class Refitted(Survival):
    """The same loss, from a ridge Cox model that scikit-survival fits in each fold."""

    def subset_losses(self, values, folds, *_):
        y = Surv.from_arrays(self.events, self.times)

        def scores(table):
            found = np.zeros(len(y))
            for test in folds == np.unique(folds)[:, None]:
                model = CoxPHSurvivalAnalysis(self.penalty, ties="efron")
                found[test] = model.fit(table[~test], y[~test]).predict(table[test])
            return found

        return lambda masks, _: self.misfits(np.array([scores(values[own].T) for own in masks]))


def seconds_each(values, outcome, folds, selector: str, evaluations: int) -> float:
    """For a subset that was not seen before, with the search's set-up included."""
    search, start = Search(), time.process_time()
    found = run_search(
        values,
        outcome,
        folds,
        selector=selector,
        classifier="cox",
        evaluations=evaluations,
        rng=np.random.default_rng(0),
        max_genes=search.max_genes,
        loss=search.loss,
        size_penalty=search.size_penalty,
    )
    return (time.process_time() - start) / found.scored


def main(data: Path) -> None:
    cohort = read_cohort(
        luad_source(data), CohortSettings(time="os_days", event="os_event"), Services()
    )
    kept = (cohort.samples["replicate"] == "").to_numpy()
    values = standardised(normalise(cohort, NormaliseSettings()).matrix[:, kept])
    ours = outcome_of(cohort.samples[kept], np.zeros(kept.sum(), int), [])
    theirs = Refitted(ours.times, ours.events, ours.horizons, ours.cohorts)
    values = values[np.argsort(-np.abs(next(ours.screen(values))))[: Search().pool]]
    folds = assign_folds(ours.strata, np.arange(kept.sum()), 5, np.random.default_rng(0))
    print(f"LUAD survival: {kept.sum()} patients, {ours.events.sum()} events, 5 folds.\n")
    print("| Selector | Our ms a new subset | scikit-survival's | Speed-up |\n|---|---|---|---|")
    with threadpool_limits(1):
        seconds_each(values, ours, folds, "ga", 40)  # compiles
        ratios = []
        for name in SELECTORS:
            fast = seconds_each(values, ours, folds, name, Search().evaluations)
            slow = seconds_each(values, theirs, folds, name, PEER_EVALUATIONS)
            ratios.append(slow / fast)
            print(f"| {name} | {1000 * fast:.3f} | {1000 * slow:.0f} | {ratios[-1]:.0f}x |")
    print(f"\nGeometric mean: {geometric_mean(ratios):.0f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
