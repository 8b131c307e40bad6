"""The Brier score, calibration slope and net benefit, against independent implementations."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, softmax
from sklearn.metrics import brier_score_loss, confusion_matrix
from sksurv.nonparametric import kaplan_meier_estimator

from genequorum.classes.outcome import Classes
from genequorum.evaluate.calibration import external_calibration, slope_and_error, squared_errors
from genequorum.evaluate.net_benefit import THRESHOLDS, net_benefit
from genequorum.scored.survival import Survival
from genequorum.scored.value import Value

SIZE = 300
COHORTS = np.arange(SIZE) % 3


def classes(count, cohorts=COHORTS):
    rng = np.random.default_rng(count)
    logits = rng.normal(size=(SIZE, count))
    labels = (0.6 * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return Classes(labels, np.array(list("abcd")[:count]), cohorts=cohorts), softmax(logits, 1)


def survival():
    rng = np.random.default_rng(0)
    risks = rng.normal(size=SIZE)
    times = np.ceil(rng.exponential(10 * np.exp(-0.7 * risks)))  # with many ties
    return Survival(times, rng.random(SIZE) < 0.7, np.array([8.0]), COHORTS), risks


def with_cohorts(column):
    return np.column_stack([column, np.eye(3)[COHORTS]])


@pytest.mark.parametrize("count", [2, 4])
def test_the_brier_score_and_slope_of_classes(count):
    outcome, said = classes(count)
    assert squared_errors(outcome, said).mean() == pytest.approx(
        brier_score_loss(outcome.labels, said)
    )
    fits = [
        sm.Logit(outcome.labels == at, with_cohorts(np.log(own / (1 - own)))).fit(disp=0)
        for at, own in list(enumerate(said.T))[count == 2 :]
    ]
    expected = np.mean([(own.params[0], own.bse[0]) for own in fits], axis=0)
    assert slope_and_error(outcome, said) == pytest.approx(expected, rel=1e-6)


def test_the_slopes_of_survival_and_of_a_value():
    outcome, risks = survival()
    cox = sm.PHReg(outcome.times, risks, outcome.events, strata=COHORTS, ties="efron").fit()
    found = slope_and_error(outcome, risks[:, None])
    assert found == pytest.approx((cox.params[0], cox.bse[0]), rel=1e-5)
    values = np.log(outcome.times) + 5 * COHORTS
    line = sm.OLS(values, with_cohorts(risks)).fit()
    found = slope_and_error(Value(values, COHORTS), risks[:, None])
    assert found == pytest.approx((line.params[0], line.bse[0]))


def test_there_is_no_slope_without_a_fault_or_without_a_spread():
    outcome, _ = classes(2)
    for said in (0.1 + 0.8 * outcome.targets, np.full((SIZE, 2), 0.5)):
        assert list(external_calibration(outcome, said, np.arange(SIZE))) == ["brier"]
    assert np.isnan(slope_and_error(survival()[0], np.ones((SIZE, 1)))).all()


def test_net_benefit_counts_true_and_false_calls():
    outcome, said = classes(2)
    for threshold, found in zip(
        THRESHOLDS[::7], net_benefit(said[:, 1], outcome.labels == 1)[::7], strict=True
    ):
        _, false, _, true = confusion_matrix(outcome.labels, said[:, 1] >= threshold).ravel()
        assert found == pytest.approx((true - false * threshold / (1 - threshold)) / SIZE)


def test_net_benefit_allows_for_censoring():
    outcome, scores = survival()
    risks, times, events = expit(scores), outcome.times, outcome.events
    found = net_benefit(risks, events, times, 8)
    for threshold, own in zip(THRESHOLDS[:85:7], found[:85:7], strict=True):
        called = risks >= threshold
        steps, alive = kaplan_meier_estimator(events[called], times[called])
        alive = alive[steps <= 8][-1]
        assert own == pytest.approx(called.mean() * (1 - alive / (1 - threshold)))
