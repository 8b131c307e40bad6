"""Metrics with intervals, from out-of-fold predictions."""

import numpy as np
import pandas as pd

from genequorum.evaluate.intervals import corrected_test, interval
from genequorum.evaluate.methods import PANEL, Method, baseline
from genequorum.evaluate.predictions import Predictions
from genequorum.outcome import Prediction

COLUMNS = "model metric value low high genes sd best_fold panel_gain gain_low gain_high gain_p"
SCORED_WITHOUT_GENES = (baseline("majority"), baseline("lasso"))


def fold_metrics(predictions: Predictions) -> dict[str, np.ndarray]:
    """For each metric, methods x the folds that can give it.

    Folds are never pooled: each has a model of its own, whose scores carry its training shares.
    """
    folds = [
        predictions.outcome.take(test).metrics(
            Prediction(predictions.decisions[:, repeat, test], predictions.scores[:, repeat, test])
        )
        for repeat, test in predictions.tests()
    ]
    tables = {name: np.column_stack([own[name] for own in folds]) for name in folds[0]}
    return {name: own[:, ~np.isnan(own[0])] for name, own in tables.items()}


def metrics_table(predictions: Predictions) -> pd.DataFrame:
    """Every method's metrics with intervals, and its paired difference from the panel."""
    by_fold, per_repeat = fold_metrics(predictions), int(predictions.folds.max()) + 1
    sizes = {name: predictions.outcome.effective_size(name, predictions.groups) for name in by_fold}
    panel, rows = predictions.methods.index(PANEL), []
    for method in dict.fromkeys(predictions.methods):
        draws = np.array([own == method for own in predictions.methods])
        genes = predictions.sizes[draws].mean() / (per_repeat * len(predictions.folds))
        if genes == 0 and method not in SCORED_WITHOUT_GENES:
            continue
        for metric, table in by_fold.items():
            folds = table[draws].mean(axis=0)
            gains = table[panel] - folds if method != PANEL else np.full(1, np.nan)
            score = (folds.mean(), *interval(metric, folds, per_repeat, sizes[metric]))
            spread = (folds.std(ddof=1), folds.max()) if len(folds) > 1 else (np.nan, np.nan)
            paired = (gains.mean(), *corrected_test(gains, per_repeat))
            rows.append((method.label, metric, *score, genes, *spread, *paired, *method))
    return pd.DataFrame(rows, columns=[*COLUMNS.split(), *Method._fields])
