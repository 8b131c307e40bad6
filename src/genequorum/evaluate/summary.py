"""Tables of scores from out-of-fold predictions."""

import numpy as np
import pandas as pd

from genequorum.evaluate.intervals import corrected_test, effective_size, interval
from genequorum.evaluate.metrics import METRICS, class_metrics, confusion, score
from genequorum.evaluate.predictions import Predictions
from genequorum.splits.folds import groups_per_class


def fold_scores(
    predictions: Predictions, positive: int | None
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """For each metric: each model's value, and models x folds.

    The value is the mean over folds or, where a fold lacks a class, over pooled repeats.
    """

    def scored(repeat: int, samples: np.ndarray) -> dict[str, np.ndarray]:
        scores = predictions.scores[:, repeat, samples]
        decisions = predictions.decisions[:, repeat, samples]
        return score(scores, decisions, predictions.labels[samples], positive)

    repeats = list(enumerate(predictions.folds))
    folds = [scored(repeat, own == fold) for repeat, own in repeats for fold in np.unique(own)]
    by_fold = {name: np.column_stack([own[name] for own in folds]) for name in METRICS}
    values = {name: own.mean(axis=1) for name, own in by_fold.items()}
    if lacking := [name for name in METRICS if np.isnan(values[name]).any()]:
        pooled = [scored(repeat, own >= 0) for repeat, own in repeats]
        values |= {name: np.mean([own[name] for own in pooled], axis=0) for name in lacking}
    return values, by_fold


def metrics_table(predictions: Predictions, positive: int | None) -> pd.DataFrame:
    """Every model's metrics with intervals, and its paired difference from the panel."""
    values, by_fold = fold_scores(predictions, positive)
    per_repeat = int(predictions.folds.max()) + 1
    patients = groups_per_class(predictions.labels, predictions.groups)
    panel = predictions.row("panel")
    rows = []
    for model in dict.fromkeys(predictions.models.tolist()):
        draws = predictions.models == model
        genes = predictions.genes[draws].mean() / by_fold["auc"].shape[1]
        if genes == 0 and model not in ("majority", "lasso"):
            continue  # an empty gene set has no score
        for metric in METRICS:
            value, folds = values[metric][draws].mean(), by_fold[metric][draws].mean(axis=0)
            size = effective_size(metric, patients, positive)
            difference = values[metric][panel] - value
            paired = corrected_test(difference, by_fold[metric][panel] - folds, per_repeat)
            known = folds[~np.isnan(folds)]
            spread = (known.std(ddof=1), known.max()) if len(known) > 1 else (np.nan, np.nan)
            bounds = interval(metric, value, folds, per_repeat, size)
            rows.append((model, metric, value, *bounds, genes, *spread, difference, *paired))
    columns = "model metric value low high genes sd best_fold panel_gain gain_low gain_high gain_p"
    table = pd.DataFrame(rows, columns=columns.split())
    table.loc[table["model"] == "panel", "panel_gain":] = np.nan
    return table


def class_table(predictions: Predictions, classes: list[str], models: list[str]) -> pd.DataFrame:
    """Per-class metrics and the confusion matrix (the mean over repeats), a row per true class."""
    tables = []
    for model in models:
        decisions = predictions.decisions[predictions.row(model)]
        counts = confusion(decisions, predictions.labels, len(classes)).mean(axis=0)
        called = {f"called {name}": counts[:, column] for column, name in enumerate(classes)}
        tables.append(
            pd.DataFrame({"model": model, "class": classes} | class_metrics(counts) | called)
        )
    return pd.concat(tables, ignore_index=True)
