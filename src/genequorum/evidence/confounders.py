"""Does the panel still separate the classes within each level of something else?"""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from genequorum.evaluate.covariates import as_numbers, blank_cells
from genequorum.evaluate.intervals import OVERLAP, effective_size, wilson
from genequorum.evaluate.metrics import auc
from genequorum.evaluate.predictions import Predictions
from genequorum.names import name_key
from genequorum.splits.folds import groups_per_class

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


def auc_within(scores: np.ndarray, labels: np.ndarray, strata: np.ndarray) -> float:
    """The AUC over pairs of samples from one stratum. `scores` is repeats x samples x classes."""
    wins, pairs, comparable = np.zeros((3, scores.shape[-1]))
    for stratum in np.unique(strata[strata >= 0]):
        own = strata == stratum
        members = np.eye(scores.shape[-1])[labels[own]]
        inside = members.sum(axis=0)
        ranks = rankdata(scores[:, own], axis=1).mean(axis=0)
        wins += (ranks * members).sum(axis=0) - inside * (inside + 1) / 2
        pairs += inside * (own.sum() - inside)
        comparable += np.minimum(inside, own.sum() - inside)
    return np.nan if comparable.min() < FEWEST_COMPARABLE else float((wins / pairs).mean())


def auc_alone(strata: np.ndarray, predictions: Predictions) -> float:
    """The held-out AUC of each stratum's class shares, shrunk towards the overall ones."""
    members = np.eye(predictions.scores.shape[-1])[predictions.labels]
    scores = np.zeros(predictions.scores.shape[1:])
    for repeat, folds in enumerate(predictions.folds):
        for test in (folds == own for own in np.unique(folds)):
            counts = np.zeros((strata.max() + 2, members.shape[1]))  # the last row is for blanks
            np.add.at(counts, strata[~test], members[~test])
            priors = members[~test].mean(axis=0)
            shares = (counts + priors) / (counts.sum(axis=1, keepdims=True) + 1)
            scores[repeat, test] = (shares - priors)[strata[test]]
    return float(auc(scores, predictions.labels).mean())


def confounder_table(predictions: Predictions, factors: dict[str, np.ndarray]) -> pd.DataFrame:
    scores, labels = predictions.scores[predictions.row("panel")], predictions.labels
    size = effective_size("auc", groups_per_class(labels, predictions.groups), None)
    rows = []
    for name, strata in factors.items():
        if strata.max() < 1:
            continue
        alone, within = auc_alone(strata, predictions), auc_within(scores, labels, strata)
        overall = auc_within(scores, labels, np.minimum(strata, 0))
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
