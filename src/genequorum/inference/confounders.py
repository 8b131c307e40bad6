"""Does the panel still predict the outcome within each level of something else?"""

import numpy as np
import pandas as pd

from genequorum.cohort.covariates import as_numbers, blank_cells
from genequorum.evaluate.intervals import OVERLAP, wilson
from genequorum.evaluate.predictions import Predictions
from genequorum.model.learners import log_softmax
from genequorum.names import name_key
from genequorum.outcome import Outcome, concordance
from genequorum.splits.scaling import centred_within

NUMERIC_STRATA = 3
MOST_NUMERIC_LEVELS = 8
FEWEST_COMPARABLE = 3  # samples of each class in strata that hold another class too
COLUMNS = ["confounder", "strata", "auc_alone", "auc_overall", "auc_within", "status", "leads"]


def strata_of(column: pd.Series, nominal: bool) -> np.ndarray:
    """Levels as numbers, -1 for blanks. A measurement is cut into thirds."""
    numbers = None if nominal else as_numbers(column)
    if numbers is not None and numbers.nunique() > MOST_NUMERIC_LEVELS:
        thirds = pd.qcut(numbers, NUMERIC_STRATA, labels=False, duplicates="drop")
        return thirds.fillna(-1).to_numpy(dtype=int)
    return pd.factorize(column.map(name_key).mask(blank_cells(column)))[0]


def auc_within(scores: np.ndarray, outcome: Outcome, strata: np.ndarray) -> float:
    """The AUC over pairs of samples from one stratum. `scores` is repeats x samples x classes."""
    wins, pairs, comparable = np.zeros((3, scores.shape[-1]))
    for stratum in np.unique(strata[strata >= 0]):
        own = np.flatnonzero(strata == stratum)
        won, paired = concordance(outcome, scores[:, own], own)
        wins, pairs = wins + won.mean(axis=0), pairs + paired[0]
        inside = outcome.targets[own].sum(axis=0)
        comparable += (
            np.minimum(inside, len(own) - inside) if outcome.kind == "classes" else paired[0] ** 0.5
        )
    return (
        np.nan
        if comparable.min() < FEWEST_COMPARABLE or not pairs.all()
        else float((wins / pairs).mean())
    )


def auc_alone(strata: np.ndarray, predictions: Predictions) -> float:
    """The held-out AUC of each stratum's mean outcome, shrunk towards the overall one."""
    outcome, totals = predictions.outcome, []
    for _, test in predictions.tests():
        known, targets = np.delete(strata, test), np.delete(outcome.targets, test, axis=0)
        targets = centred_within(targets.T, np.delete(outcome.cohorts, test)).T
        sums = np.zeros((strata.max() + 2, targets.shape[1] + 1))  # the last row is for blanks
        np.add.at(sums, known, np.column_stack([targets, np.ones(len(known))]))
        means = (sums[:, :-1] / (sums[:, -1:] + 1)).round(6)
        totals.append(concordance(outcome, means[strata[test]], test))
    wins, pairs = np.sum(totals, axis=0)
    return float((wins / np.maximum(pairs, 1)).mean())


def confounder_table(predictions: Predictions, factors: dict[str, np.ndarray]) -> pd.DataFrame:
    # Pairs span folds, so the scores are those from before each fold's own calibration.
    scores, outcome = predictions.raw(), predictions.outcome
    scores = log_softmax(scores) if outcome.kind == "classes" else scores
    size = outcome.effective_size(outcome.headline, predictions.groups)
    rows = []
    for name, strata in factors.items():
        if strata.max() < 1:
            continue
        alone, within = auc_alone(strata, predictions), auc_within(scores, outcome, strata)
        overall = auc_within(scores, outcome, np.minimum(strata, 0))
        predicts = wilson(alone, size)[0] > 0.5
        has_margin = wilson(overall, size / OVERLAP)[0] > 0.5
        if np.isnan(within):
            status = "untestable"
        elif predicts and has_margin and within - 0.5 <= (overall - 0.5) / 2:
            status = "confounded"
        else:
            status = "clear"
        leads = bool(predicts and status != "clear")
        rows.append((name, strata.max() + 1, alone, overall, within, status, leads))
    return pd.DataFrame(rows, columns=COLUMNS)
