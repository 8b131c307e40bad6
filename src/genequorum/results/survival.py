"""Held-out hazard ratios, Kaplan-Meier curves and calibration."""

import warnings

import numpy as np
import pandas as pd
from statsmodels.duration.hazard_regression import PHReg

from genequorum.evaluate.calibration import around
from genequorum.evaluate.intervals import OVERLAP
from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.predictions import Predictions
from genequorum.model.predict import RISK_GROUPS
from genequorum.results.patients import usual_calls
from genequorum.scored.horizons import kaplan_meier
from genequorum.scored.survival import Survival
from genequorum.splits.scaling import standardised

CURVE_COLUMNS = [
    "cohort",
    "risk_group",
    "time",
    "survival",
    "low",
    "high",
    "at_risk",
    "events",
    "censored",
]
CALIBRATION_COLUMNS = ["horizon", "predicted", "observed", "low", "high", "samples"]
RATIO_COLUMNS = ["model", "metric", "value", "low", "high"]


def log_hazard_ratio(outcome: Survival, score: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """The score's coefficient and standard error in a Cox model that is stratified by cohort."""
    # An orthogonal basis has no redundant indicator, and leaves the score's coefficient as it is.
    _, lengths, basis = np.linalg.svd(standardised(covariates.astype(float)), full_matrices=False)
    design = np.vstack([score, basis[lengths > 1e-4] * np.sqrt(len(score))]).T
    model = PHReg(outcome.times, design, outcome.events, strata=outcome.cohorts, ties="efron")
    try:
        with warnings.catch_warnings(action="ignore"):  # a category without events has no estimate
            fitted = model.fit()
            return np.array([fitted.params[0], fitted.bse[0]])
    except np.linalg.LinAlgError:
        return np.full(2, np.nan)


def hazard_ratios(
    predictions: Predictions, outcome: Survival, covariates: np.ndarray
) -> pd.DataFrame:
    """For one standard deviation of the held-out score, as the mean over repeats."""
    scores, rows = predictions.raw()[..., 0].copy(), []
    for cell in predictions.cells():
        scores[cell.repeat, cell.samples] = standardised(scores[cell.repeat, cell.samples][None])
    models = {"hazard_ratio": covariates[:0]}
    models |= {"hazard_ratio_adjusted": covariates} if len(covariates) else {}
    for metric, others in models.items():
        value, error = np.mean([log_hazard_ratio(outcome, own, others) for own in scores], axis=0)
        rows.append(
            (PANEL.label, metric, *np.exp(around(value, error, predictions.groups, OVERLAP)))
        )
    return pd.DataFrame(rows, columns=RATIO_COLUMNS)


def estimates(outcome: Survival, times: np.ndarray) -> list[np.ndarray]:
    """Survival at these times, with its 95% interval."""
    curve = kaplan_meier(outcome.times, outcome.events)
    with warnings.catch_warnings(action="ignore"):  # there is no interval at 0 or 1
        bounds = curve.confidence_interval(method="log-log")
    return [own.evaluate(times) for own in (curve, bounds.low, bounds.high)]


def survival_curves(
    predictions: Predictions, outcome: Survival, cohorts: pd.Series
) -> pd.DataFrame:
    """Each patient is in the group that most repeats gave them. Cohorts are kept apart."""
    groups, curves = usual_calls(predictions.of(PANEL).decisions), []
    for (cohort, group), members in sorted(cohorts.groupby([cohorts, groups]).indices.items()):
        own = outcome.take(members)
        times, place = np.unique(own.times, return_inverse=True)
        leaving, events = np.bincount(place), np.bincount(place, own.events).astype(int)
        columns = (*estimates(own, times), leaving[::-1].cumsum()[::-1], events, leaving - events)
        curves.append(
            pd.DataFrame(
                dict(zip(CURVE_COLUMNS, (cohort, RISK_GROUPS[group], times, *columns), strict=True))
            )
        )
    return pd.concat(curves)


def survival_calibration(predictions: Predictions, outcome: Survival) -> pd.DataFrame:
    """Patients in equal groups by predicted survival, which is the mean over repeats."""
    predicted, rows = predictions.of(PANEL).scores.mean(axis=0)[:, 1:].T, []
    for horizon, said in zip(outcome.horizons, predicted, strict=True):
        for group in np.array_split(said.argsort(), np.clip(outcome.events.sum() // 30, 2, 8)):
            if (own := outcome.take(group)).times.max() >= horizon or own.events[
                own.times.argmax()
            ]:
                rows.append(
                    (horizon, said[group].mean(), *map(float, estimates(own, horizon)), len(group))
                )
    return pd.DataFrame(rows, columns=CALIBRATION_COLUMNS)


def survival_tables(
    predictions: Predictions | None, covariates: np.ndarray, cohorts: pd.Series
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Rows for the metrics, and further tables. Without held-out predictions, all are empty."""
    ratios, curves, calibration = (
        pd.DataFrame(columns=own) for own in (RATIO_COLUMNS, CURVE_COLUMNS, CALIBRATION_COLUMNS)
    )
    if predictions and isinstance(outcome := predictions.outcome, Survival):
        ratios, curves = (
            hazard_ratios(predictions, outcome, covariates),
            survival_curves(predictions, outcome, cohorts),
        )
        calibration = survival_calibration(predictions, outcome)
    return ratios, {"survival_curves": curves, "survival_calibration": calibration}
