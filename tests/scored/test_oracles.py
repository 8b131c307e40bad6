"""Survival and measured values against R's survival, scikit-survival, scikit-learn and SciPy."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_truth import lasso_weights, scored
from scipy.stats import spearmanr
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, concordance_index_censored, cumulative_dynamic_auc
from sksurv.util import Surv

from genequorum.outcome import Prediction, concordance
from genequorum.results.survival import estimates, log_hazard_ratio
from genequorum.scored.cox import fit_cox
from genequorum.scored.survival import Survival

IN_R = """
library(survival)
d <- read.csv(commandArgs(TRUE)); y <- Surv(d$time, d$event); x <- as.matrix(d[1:4])
show <- function(name, v) cat(sprintf('{"%s": [%s]}\\n', name, toString(sprintf("%.15g", v))))
single <- lapply(1:4, function(j) coxph(y ~ x[, j] + strata(d$cohort)))
show("score", sapply(single, function(m) m$score))
show("per_sd", sapply(single, coef) * sqrt(colMeans(scale(x, scale = FALSE)^2)))
show("martingale", residuals(coxph(y ~ strata(d$cohort))))
whole <- coxph(y ~ x + strata(d$cohort))
show("adjusted", c(coef(whole)[1], sqrt(vcov(whole)[1, 1])))
show("likelihood", whole$loglik[2])
show("ridge", coef(coxph(y ~ ridge(x, theta = 30, scale = FALSE) + strata(d$cohort))))
show("c_index", concordance(y ~ round(x[, 1]) + strata(d$cohort), reverse = TRUE)$concordance)
curve <- summary(survfit(y ~ 1, conf.type = "log-log"), times = c(5, 15))
show("curve", c(curve$surv, curve$lower, curve$upper))
at_zero <- survfit(coxph(y ~ x[, 1]), newdata = list(x = x * 0))
show("baseline", summary(at_zero, times = c(5, 15))$surv[, 1])
"""


@pytest.mark.needs_r
@pytest.mark.parametrize("cohorts", [1, 3])
def test_survival_statistics_with_tied_times_are_those_of_r(tmp_path, cohorts):
    data = scored("survival", genes=4, planted=2, cohorts=cohorts)
    outcome, values = data.outcome, data.values.astype(float)
    table = pd.DataFrame(values.T).assign(
        time=outcome.times, event=1 * outcome.events, cohort=data.cohorts
    )
    table.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "oracle.R").write_text(IN_R)
    said = subprocess.check_output(
        ["Rscript", tmp_path / "oracle.R", tmp_path / "data.csv"], text=True
    )
    theirs = {name: own for line in said.splitlines() for name, own in json.loads(line).items()}
    weights = fit_cox(values, outcome.risk_sets, 0)
    together = Survival(outcome.times, outcome.events, outcome.horizons, 0 * data.cohorts)
    risks = fit_cox(values[:1], together.risk_sets, 0) @ values[:1]
    ours = {
        "score": next(outcome.screen(values)) ** 2,
        "per_sd": outcome.effects(values)[0][:, 0],
        "martingale": outcome.targets[:, 0],
        "adjusted": log_hazard_ratio(outcome, values[0], values[1:]),
        "likelihood": [outcome.risk_sets.log_likelihood(weights @ values)],
        "ridge": fit_cox(values, outcome.risk_sets, 30),
        "c_index": np.divide(*concordance(outcome, values[:1].T.round(), data.origins)),
        "curve": np.concatenate(estimates(outcome, outcome.horizons)),
        "baseline": np.exp(
            -(
                (together.risk_sets.times <= outcome.horizons[:, None])
                @ together.risk_sets.hazards(risks)[1]
            )
        ),
    }
    for name, own in ours.items():
        np.testing.assert_allclose(own, theirs[name], atol=1e-6, rtol=0, err_msg=name)


def untied(seed):
    data = scored("survival", genes=30, seed=seed)
    times = data.outcome.times + np.random.default_rng(seed).uniform(-0.4, 0.4, len(data))
    outcome = Survival(times, data.outcome.events, data.outcome.horizons, data.cohorts)
    return data.values.astype(float), outcome, Surv.from_arrays(outcome.events, times)


@given(st.integers(0, 1000))
def test_survival_metrics_are_those_of_scikit_survival(seed):
    values, outcome, y = untied(seed)
    said = outcome.calibrate(True, values[:1].T).apply(values[:1].T.round(1))
    ours, risks = outcome.metrics(said), said.scores[:, 0]
    assert ours["c_index"] == pytest.approx(
        concordance_index_censored(y["event"], y["time"], risks)[0]
    )
    aucs = cumulative_dynamic_auc(y, y, risks, outcome.horizons)[0]
    assert [ours["auc_at_5"], ours["auc_at_15"]] == pytest.approx(aucs)
    briers = brier_score(y, y, said.scores[:, 1:], outcome.horizons)[1]
    assert [ours["brier_at_5"], ours["brier_at_15"]] == pytest.approx(briers)


def test_the_cox_ridge_and_lasso_are_those_of_scikit_survival():
    values, outcome, y = untied(0)
    ridge = CoxPHSurvivalAnalysis(alpha=outcome.penalty).fit(values.T, y).coef_
    assert outcome.fit(values.T, "ridge", {}, 0).weights[0] == pytest.approx(ridge, abs=1e-6)
    lasso = CoxnetSurvivalAnalysis(alphas=[0.08], l1_ratio=1.0).fit(values.T, y).coef_[:, 0]
    ours = lasso_weights(values.astype(np.float32), outcome, 0.08)
    assert ours == pytest.approx(lasso, abs=0.01)


def test_a_values_models_and_metrics_are_those_of_scikit_learn():
    data = scored("value", genes=30)
    outcome, X, y = data.outcome, data.values.T.astype(float), data.outcome.values
    learner = outcome.fit(X, "ridge", {}, 0)
    said = outcome.calibrate(True).apply(learner.scores(X)).scores
    assert said[:, 0] == pytest.approx(Ridge(outcome.penalty).fit(X, y).predict(X))
    lasso = Lasso(0.1).fit(X, outcome.standardised).coef_
    assert lasso_weights(data.values, outcome, 0.1) == pytest.approx(lasso, abs=0.01)
    said = said.round()
    expected = [
        spearmanr(y, said).statistic,
        *(f(y, said) for f in (r2_score, root_mean_squared_error, mean_absolute_error)),
    ]
    assert list(outcome.metrics(Prediction(0 * y, said)).values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "fitness", "tolerance"), [("value", "ridge", 1e-5), ("survival", "cox", 2e-3)]
)
def test_a_compiled_fitness_is_the_loss_of_models_refitted_in_each_fold(kind, fitness, tolerance):
    data, folds = scored(kind, genes=30), np.arange(150) % 3
    outcome, values = data.outcome, data.values - data.values.mean(axis=1, keepdims=True)
    masks, expected = np.random.default_rng(0).random((4, 30)) < 0.4, []
    for mask in masks:
        scores = np.zeros(150)
        for test in folds == np.arange(3)[:, None]:
            known = outcome.take(np.flatnonzero(~test))
            fitted = known.fit(values[mask][:, ~test].T, "ridge", {"penalty": outcome.penalty}, 0)
            scores[test] = fitted.weights[0] @ values[mask][:, test]
        expected.append(outcome.misfits(scores[None])[0])
    found = outcome.subset_losses(values, folds, fitness, "", 0)(masks, None)
    assert found == pytest.approx(expected, abs=tolerance)
