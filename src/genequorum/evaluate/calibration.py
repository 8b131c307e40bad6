"""Whether predictions can be taken at face value: the Brier score and the calibration slope."""

import numpy as np

from genequorum.classes.outcome import logistic
from genequorum.evaluate.intervals import Z
from genequorum.outcome import Outcome
from genequorum.scored.cox import fit_cox
from genequorum.scored.survival import Survival
from genequorum.scored.value import Value
from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.scaling import centred_within

SLOPE = "calibration_slope"
NO_ESTIMATE = (np.nan, np.nan)
MOST_STEPS = 50


def squared_errors(outcome: Outcome, probabilities: np.ndarray) -> np.ndarray:
    """Each sample's part in the Brier score. A pair's two classes say the same, so one counts."""
    errors = ((probabilities - outcome.targets) ** 2).sum(axis=-1)
    return errors / 2 if len(outcome.names) == 2 else errors


def log_odds(probabilities: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Of the classes that `own` marks. The others are summed, as 1 - p would round to zero."""
    sides = np.log([(probabilities * side).sum(axis=-1).clip(1e-300) for side in (own, ~own)])
    return sides[0] - sides[1]


def logistic_slope(odds: np.ndarray, truth: np.ndarray, cohorts: np.ndarray) -> tuple[float, float]:
    """With its standard error. There is none where the odds part the classes without a fault."""
    masks = [own for own in cohort_masks(cohorts) if 0 < truth[own].mean() < 1]
    for sign in (1, -1):
        if all((sign * odds[m & truth]).min() >= (sign * odds[m & ~truth]).max() for m in masks):
            return NO_ESTIMATE
    used = np.any(masks, axis=0)
    design, weights = np.column_stack([odds, *masks])[used], np.zeros(1 + len(masks))
    for _ in range(MOST_STEPS):
        residuals, variances = logistic(truth[used], design @ weights)
        covariance = np.linalg.pinv((design.T * variances) @ design)
        weights += (step := covariance @ (residuals @ design))
        if np.abs(step).max() < 1e-8:
            return weights[0], np.sqrt(covariance[0, 0])
    return NO_ESTIMATE


def slope_and_error(outcome: Outcome, scores: np.ndarray) -> tuple[float, float]:
    """The outcome regressed on the prediction, with a level of its own for each cohort.

    For several classes, it is the mean of each against the rest.
    """
    if outcome.kind == "classes":
        classes = np.eye(len(outcome.names), dtype=bool)
        slopes = [
            logistic_slope(log_odds(scores, own), own[outcome.strata], outcome.cohorts)
            for own in classes[int(len(classes) == 2) :]
        ]
        return tuple(np.mean([own for own in slopes if own != NO_ESTIMATE] or [NO_ESTIMATE], 0))
    said = centred_within(scores.T[:1], outcome.cohorts)
    if said.std() < 1e-9 or not outcome.targets.any():
        return NO_ESTIMATE
    if isinstance(outcome, Survival):
        slope = fit_cox(said, outcome.risk_sets, 1e-9)
        information = outcome.risk_sets.derivatives(said, slope @ said, False)[1]
        return slope[0], max(information[0], 1e-12) ** -0.5
    assert isinstance(outcome, Value)
    (slope,), squares = said @ outcome.centred / (said**2).sum(), (said**2).sum()
    freedom = max(len(scores) - len(np.unique(outcome.cohorts)) - 1, 1)
    return slope, np.sqrt(((outcome.centred - slope * said) ** 2).sum() / freedom / squares)


def around(value: float, error: float, groups: np.ndarray, overlap: float = 1) -> np.ndarray:
    """A value and its 95% interval. One patient's samples count as one."""
    inflation = np.sqrt(overlap * len(groups) / len(np.unique(groups)))
    return value + Z * inflation * error * np.array([0, -1, 1])


def external_calibration(
    outcome: Outcome, scores: np.ndarray, patients: np.ndarray
) -> dict[str, np.ndarray]:
    """Each metric with its interval, on samples that the model never saw."""
    found = {}
    if outcome.kind == "classes":
        errors = squared_errors(outcome, scores)
        found["brier"] = around(errors.mean(), errors.std() / len(errors) ** 0.5, patients).clip(0)
    found[SLOPE] = around(*slope_and_error(outcome, scores), patients)
    return {name: own for name, own in found.items() if np.isfinite(own).all()}
