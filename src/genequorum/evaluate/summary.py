"""Metrics with intervals, from out-of-fold predictions."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from genequorum.evaluate.intervals import LIMITS, corrected_test, interval, lone_intervals, widened
from genequorum.evaluate.methods import CLINICAL, COMBINED, PANEL, Method, baseline, no_genes
from genequorum.evaluate.predictions import Predictions
from genequorum.outcome import Prediction

COLUMNS = "model metric value low high genes sd best_fold panel_gain gain_low gain_high gain_p"
ADDED_COLUMNS = ["metric", "clinical", "combined", "gain", "low", "high", "p_value"]
ERRORS = ("rmse", "mae", "brier")  # for which less is better


def mean_of_known(table: np.ndarray, axis: int) -> np.ndarray:
    known = (~np.isnan(table)).sum(axis=axis)
    return np.nansum(table, axis=axis) / np.where(known > 0, known, np.nan)


def means_by(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.column_stack([mean_of_known(table[:, keys == key], 1) for key in np.unique(keys)])


class Scores:
    """Metrics for each cohort of each fold.

    Neither is ever pooled: a fold's scores carry its training shares, and a cohort's its platform.
    """

    def __init__(self, predictions: Predictions) -> None:
        self.predictions, cells = predictions, predictions.cells()
        found = [
            predictions.outcome.take(own.samples).metrics(
                Prediction(
                    predictions.decisions[:, own.repeat, own.samples],
                    predictions.scores[:, own.repeat, own.samples],
                )
            )
            for own in cells
        ]
        self.tables = {name: np.column_stack([own[name] for own in found]) for name in found[0]}
        self.folds, self.cohorts = np.array([(own.split, own.cohort) for own in cells]).T
        self.per_repeat = int(predictions.folds.max()) + 1
        self.by_fold, self.by_cohort = self.means(self.folds), self.means(self.cohorts)

    def means(self, keys: np.ndarray) -> dict[str, np.ndarray]:
        """For each metric, methods x keys. NaN where a key's samples cannot give the metric."""
        return {name: means_by(own, keys) for name, own in self.tables.items()}

    def in_folds(self, by_cell: np.ndarray) -> np.ndarray:
        """Any other figures of the cells, averaged for each fold as the metrics are."""
        return means_by(by_cell, self.folds)

    def of(self, method: Method, metric: str, by_cohort: bool = False) -> np.ndarray:
        """The mean over the method's draws."""
        draws = [own == method for own in self.predictions.methods]
        return (self.by_cohort if by_cohort else self.by_fold)[metric][draws].mean(axis=0)

    def spanning_cohorts(
        self, bounds: tuple[float, float], by_cohort: np.ndarray
    ) -> tuple[float, float]:
        """Folds that mix cohorts hide how much those differ, so that is added."""
        mixed = len(self.folds) > len(set(self.folds)) and len(self.folds) > 2 * len(by_cohort) - 1
        return widened(bounds, known(by_cohort)) if mixed else bounds

    def estimate(self, method: Method, metric: str) -> tuple[float, float, float]:
        predictions, folds = self.predictions, known(self.of(method, metric))
        size = predictions.outcome.effective_size(metric, predictions.groups)

        def widen(bounds: tuple[float, float]) -> tuple[float, float]:
            return self.spanning_cohorts(bounds, self.of(method, metric, True))

        return folds.mean(), *interval(metric, folds, self.per_repeat, size, widen)

    def gain(self, method: Method, over: Method, metric: str) -> tuple[float, float, float, float]:
        """The paired difference, its interval and its p-value."""
        gains = known(self.of(method, metric) - self.of(over, metric))
        if method == over or not len(gains):
            return np.nan, np.nan, np.nan, np.nan
        low, high, p_value = corrected_test(gains, self.per_repeat)
        widest = np.ptp(LIMITS.get(metric, (0, 1)))
        return gains.mean(), max(low, -widest), min(high, widest), p_value

    def scored(self) -> dict[Method, float]:
        """Each method's mean number of genes. An empty set has no score."""
        predictions, found = self.predictions, {}
        for method in dict.fromkeys(predictions.methods):
            draws = [own == method for own in predictions.methods]
            genes = predictions.sizes[draws].mean() / (self.per_repeat * len(predictions.folds))
            if genes or method in (baseline("lasso"), CLINICAL, no_genes(predictions.outcome.kind)):
                found[method] = genes
        return found

    def metrics(self) -> list[str]:
        return [name for name, own in self.by_fold.items() if not np.isnan(own[0]).all()]

    def table(self) -> pd.DataFrame:
        """Every method's metrics with intervals, and its paired difference from the panel."""
        rows = []
        for method, genes in self.scored().items():
            for metric in self.metrics():
                folds = known(self.of(method, metric))
                best: Callable = np.min if metric.startswith(ERRORS) else np.max
                spread = (folds.std(ddof=1), best(folds)) if len(folds) > 1 else (np.nan, np.nan)
                score, paired = self.estimate(method, metric), self.gain(PANEL, method, metric)
                rows.append((method.label, metric, *score, genes, *spread, *paired, *method))
        return pd.DataFrame(rows, columns=[*COLUMNS.split(), *Method._fields])

    def added_value(self) -> pd.DataFrame:
        rows = [
            (
                metric,
                *(known(self.of(own, metric)).mean() for own in (CLINICAL, COMBINED)),
                *self.gain(COMBINED, CLINICAL, metric),
            )
            for metric in self.metrics()
            if COMBINED in self.predictions.methods
        ]
        return pd.DataFrame(rows, columns=ADDED_COLUMNS)

    def cohort_table(self, names: np.ndarray, seed: int) -> pd.DataFrame:
        """The panel and what it is compared with, in each cohort."""
        predictions, rows = self.predictions, []
        shown = [
            own for own in self.scored() if not own.classifier and own.role not in ("size", "raw")
        ]
        places = [predictions.methods.index(own) for own in shown]
        for at, cohort in enumerate(np.unique(self.cohorts)):
            inside = np.flatnonzero(predictions.outcome.cohorts == cohort)
            first = Prediction(
                *(own[places, 0][:, inside] for own in (predictions.decisions, predictions.scores))
            )
            values = {
                m: np.array([self.of(own, m, True)[at] for own in shown]) for m in self.metrics()
            }
            outcome, groups = predictions.outcome.take(inside), predictions.groups[inside]
            for metric, (low, high) in lone_intervals(values, outcome, first, groups, seed).items():
                own = zip(shown, values[metric], low, high, strict=True)
                rows += [
                    (names[cohort], one.label, metric, *rest, len(inside)) for one, *rest in own
                ]
        columns = ["cohort", "model", "metric", "value", "low", "high", "samples"]
        return pd.DataFrame(rows, columns=columns).dropna(subset="value")


def known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]
