"""The C-index in another cohort: python benchmarks/survival_panels.py DATA"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from families import SEED, SIZES, for_peers, read_together, show
from pooled_panels import our_scores
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.parallel import Parallel, delayed
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling, centred_within

FAMILIES = ("breast", "ovarian", "lung_adeno")


def c_index(outcome, risks: np.ndarray) -> float:
    return concordance_index_censored(outcome.events, outcome.times, risks)[0]


def cox_lasso(values: np.ndarray, outcome) -> np.ndarray:
    """scikit-survival's, on all genes, with the penalty of the best C-index in five folds."""
    y, options = Surv.from_arrays(outcome.events, outcome.times), {"l1_ratio": 1.0, "tol": 1e-5}
    whole = CoxnetSurvivalAnalysis(n_alphas=15, alpha_min_ratio=0.25, **options).fit(values, y)
    merits = np.zeros(len(whole.alphas_))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=SEED).split(y, outcome.events):
        path = CoxnetSurvivalAnalysis(alphas=whole.alphas_, **options).fit(values[train], y[train])
        found = [c_index(outcome.take(test), values[test] @ own) for own in path.coef_.T]
        merits += np.pad(found, (0, len(merits) - len(found)), "edge")
    return whole.coef_[:, np.argmax(np.where(whole.coef_.any(axis=0), merits, -1))]


def peer_scores(training: Samples, new: np.ndarray) -> Iterator[tuple[str, int, np.ndarray]]:
    known = centred_within(training.values.astype(float), training.cohorts)
    order = np.argsort(next(training.outcome.screen(known)))
    scaling = Scaling.fit(known)
    with warnings.catch_warnings(action="ignore"):
        weights = cox_lasso(scaling.apply(known).T, training.outcome) / scaling.deviation
    for size in SIZES:
        up, down = order[-size // 2 :], order[: size // 2]
        yield "up-minus-down", size, new[:, up].mean(axis=1) - new[:, down].mean(axis=1)
        yield "tuned Cox lasso, of any size", size, new @ weights


def measure(name: str, family: str, samples: Samples, test: np.ndarray) -> list[tuple]:
    training, unseen = samples.hold_out(test)
    scores = [(*key, own[:, 0]) for *key, own in our_scores(training, unseen)]
    scores += peer_scores(training, for_peers(samples)[test])
    others = samples.outcome.take(np.flatnonzero(test))
    return [
        (name, family, *key, c_index(others.take(own), risks[own]))
        for *key, risks in scores
        for own in cohort_masks(others.cohorts)
    ]


def main(data: Path) -> None:
    calls = []
    for family in FAMILIES:
        samples = read_together(data / "cohorts" / family, time="time", event="event")
        for own in cohort_masks(samples.cohorts):
            calls.append(("C-index, trained on one other cohort", family, samples, ~own))
            if samples.cohorts.max() > 1:
                calls.append(("C-index, trained on all other cohorts", family, samples, own))
    found = Parallel(-1)(delayed(measure)(*call) for call in calls)
    show([row for rows in found for row in rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
