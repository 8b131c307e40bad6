"""The held-out calibration and decision curves of the models whose probabilities are fitted."""

import numpy as np
import pandas as pd

from genequorum.evaluate.calibration import SLOPE, around, slope_and_error, squared_errors
from genequorum.evaluate.intervals import OVERLAP, corrected_test
from genequorum.evaluate.methods import CLINICAL, COMBINED, PANEL, Method, no_genes
from genequorum.evaluate.net_benefit import THRESHOLDS, net_benefit
from genequorum.evaluate.predictions import Predictions
from genequorum.evaluate.summary import Scores
from genequorum.results.findings import Findings
from genequorum.results.layout import EVERYONE
from genequorum.scored.survival import Survival


def calibrated(predictions: Predictions) -> list[Method]:
    """The other baselines only rank samples and make calls."""
    return [own for own in (PANEL, COMBINED, CLINICAL) if own in predictions.methods]


def calibration_rows(scores: Scores) -> pd.DataFrame:
    predictions, rows = scores.predictions, []
    outcome, methods = predictions.outcome, calibrated(predictions)
    for method in [*methods, no_genes("classes")] * (outcome.kind == "classes"):
        errors = squared_errors(outcome, predictions.of(method).scores)
        by_cell = [errors[own.repeat, own.samples].mean() for own in predictions.cells()]
        (folds,) = scores.in_folds(np.array([by_cell]))
        bounds = np.clip(corrected_test(folds, scores.per_repeat)[:2], 0, None)
        rows.append((method.label, "brier", folds.mean(), *bounds))
    # A fold is too small for a slope, so each repeat's folds are pooled.
    for method in methods:
        repeats = [slope_and_error(outcome, own) for own in predictions.of(method).scores]
        value, error = np.mean(repeats, axis=0)
        rows.append((method.label, SLOPE, *around(value, error, predictions.groups, OVERLAP)))
    return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high"]).dropna()


def decision_curves(findings: Findings) -> pd.DataFrame:
    """The mean over repeats, for each class or horizon. A value has no event to act on."""
    predictions, curves = findings.predictions.get("held_out"), []
    if not predictions or (outcome := predictions.outcome).kind == "value":
        return pd.DataFrame(columns=["model"])
    survival = isinstance(outcome, Survival)
    said = {own.label: predictions.of(own).scores for own in calibrated(predictions)}
    risks = {model: 1 - own[..., 1:] if survival else own for model, own in said.items()}
    risks[EVERYONE] = np.ones_like(risks["panel"][:1])
    for at in range(risks["panel"].shape[-1]) if findings.positive is None else [findings.positive]:
        if isinstance(outcome, Survival):
            truth: tuple = (outcome.events, outcome.times, outcome.horizons[at])
            target: dict[str, object] = {"horizon": outcome.horizons[at]}
        else:
            truth, target = (outcome.strata == at,), {"class": findings.classes[at]}
        for model, own in risks.items():
            gains = np.mean([net_benefit(repeat[:, at], *truth) for repeat in own], axis=0)
            curve = {"model": model, **target, "threshold": THRESHOLDS, "net_benefit": gains}
            curves.append(pd.DataFrame(curve))
    return pd.concat(curves)
