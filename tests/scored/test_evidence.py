"""Survival and measured values against planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known_truth import evaluation_of, folds_of, scored, scored_recipe
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from genequorum import PanelRegressor, PanelSurvival, SearchSelector
from genequorum.cohort.build import build_cohort
from genequorum.errors import InputError
from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.rivals import Rivals
from genequorum.evaluate.summary import Scores
from genequorum.inference.permutation import permutation_test
from genequorum.scored.value import Value
from genequorum.source.dataset import Dataset
from genequorum.study.data import CohortSettings

both = pytest.mark.parametrize("kind", ["survival", "value"])
QUICK = {"selectors": "ga", "evaluations": 100, "random_state": 0}


@both
def test_nothing_fitted_for_a_fold_depends_on_its_held_out_samples(kind):
    data, other = scored(kind, 60, 60), scored(kind, 60, 60, seed=1).outcome
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.02] = np.nan
    folds, covariates = folds_of(data), np.random.default_rng(1).normal(size=(2, 60))
    test, values = folds[0] == 0, data.values.copy()
    witness, *others = np.flatnonzero(test)
    values[:, others] += 5
    names = ("times", "events") if kind == "survival" else ("values",)
    swapped = {
        name: np.where(test, getattr(other, name), getattr(data.outcome, name)) for name in names
    }
    changed = replace(data, values=values, outcome=replace(data.outcome, **swapped))
    recipe, rivals = scored_recipe(kind, consensus={"size": "auto"}), Rivals(covariates)
    before, after = (
        evaluation_of(replace(own, adjusting=covariates), folds, recipe) for own in (data, changed)
    )
    said = [own.held_out(folds, rivals, slice(1)) for own in (before, after)]
    np.testing.assert_equal(before.chosen[1], after.chosen[1])
    for name in ("scores", "decisions"):
        np.testing.assert_allclose(*(getattr(own, name)[:, 0, witness] for own in said), rtol=1e-9)


@both
@pytest.mark.parametrize("cohorts", [1, 3])
def test_noise_scores_chance_and_gets_signal_at_the_nominal_rate(kind, cohorts):
    nulls = [scored(kind, 90, planted=0, seed=seed, cohorts=cohorts) for seed in range(40)]
    p_values = np.array([permutation_test(own, 0 * own.cohorts, 99, 0).p_value for own in nulls])
    assert (p_values <= 0.05).sum() <= 5
    assert p_values.mean() == pytest.approx(0.5, abs=0.12)
    recipe, outcome = scored_recipe(kind, baselines={"methods": []}), nulls[0].outcome
    scores = (
        Scores(evaluation_of(own, folds_of(own), recipe).held_out(folds_of(own)))
        for own in nulls[:8]
    )
    mean = np.mean([own.estimate(PANEL, outcome.headline)[0] for own in scores])
    assert mean == pytest.approx(outcome.chance, abs=0.05 if kind == "survival" else 0.12)


@both
@pytest.mark.parametrize("cohorts", [1, 3])
def test_planted_genes_are_recovered(kind, cohorts):
    data = scored(kind, 600, cohorts=cohorts)
    evaluation = evaluation_of(data, folds_of(data), scored_recipe(kind))
    table = (
        Scores(evaluation.held_out(folds_of(data)))
        .table()
        .query(f"metric == '{data.outcome.headline}'")
    )
    scores = table.set_index("model")["value"]
    assert scores[["panel", "lasso", "top_genes", "up_minus_down"]].min() > 0.65
    assert scores["average"] == data.outcome.chance
    assert set(range(6)) <= set(evaluation.choose(data, 0).panel)
    assert permutation_test(data, 0 * data.cohorts, 99, 0).p_value == 0.01


def test_the_survival_estimator_ranks_and_is_calibrated_on_new_patients():
    data = scored("survival", 2400)
    X, y = data.values.T + 8, Surv.from_arrays(data.outcome.events, data.outcome.times)
    model = clone(PanelSurvival(8, **QUICK)).fit(X[:400], y[:400])
    risks, new = model.predict(X[400:]), y[400:]
    assert model.score(X[400:], new) == pytest.approx(
        concordance_index_censored(new["event"], new["time"], risks)[0]
    )
    assert model.score(X[400:], new) > 0.72
    assert model.predict(X[400:] + 3) == pytest.approx(risks, abs=1e-4)
    survival, true = (
        model.predict_survival(X[400:]),
        0.5 * (-1) ** np.arange(6) @ data.values[:6, 400:],
    )
    assert (
        np.abs(survival - np.exp(-np.outer(np.exp(true), survival.columns) / 20)).mean(axis=None)
        < 0.07
    )
    assert set(range(6)) <= set(SearchSelector(8, **QUICK).fit(X[:400], y[:400]).panel_)
    with pytest.raises(ValueError, match="structured array of"):
        model.fit(X, data.outcome.times)


def test_the_regressor_predicts_new_samples_in_the_values_unit():
    data = scored("value", 300)
    assert (
        cross_val_score(
            PanelRegressor(8, **QUICK), data.values.T + 8, data.outcome.values, cv=3
        ).mean()
        > 0.6
    )


def cohort_of(settings, **columns):
    table = (
        pd.DataFrame({"time": np.arange(1, 25) * 1.5, **columns})
        .astype(str)
        .rename(index="S{}".format)
    )
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 24)), columns=table.index)
    return build_cohort(Dataset.from_file(values, table, None), CohortSettings(**settings))


SURVIVAL = {"time": "time", "event": "status"}


@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (["1", "0"], {}),
        (["1.0", "0.0"], {}),
        (["Dead", "alive"], {}),
        (["1:DECEASED", "0:LIVING"], {}),
        (["TRUE", "FALSE"], {}),
        (["2", "1"], {"event_values": 2}),
        (["DOD", "NED"], {"event_values": "dod"}),
    ],
)
def test_events_as_users_code_them(cells, settings):
    assert (
        cohort_of(SURVIVAL | settings, status=cells * 12).samples["event"].tolist()
        == [True, False] * 12
    )


def test_samples_without_a_usable_outcome_are_listed():
    cohort = cohort_of(
        SURVIVAL, time=["-3", "NA", "5", "0", *"9" * 20], status=["1", "1", "", *"1" * 21]
    )
    assert cohort.dropped["reason"].str.partition(":")[0].tolist() == [
        "negative time",
        "no time",
        "no event status",
    ]
    assert cohort.samples["time"].iloc[0] == 0


@pytest.mark.parametrize(
    ("settings", "columns", "message"),
    [
        (SURVIVAL, {"status": ["1", "2"] * 12}, "ambiguous.*--event-value"),
        (SURVIVAL | {"event": "censored"}, {"censored": ["1", "0"] * 12}, "ambiguous"),
        (SURVIVAL | {"event": "alive"}, {"alive": ["yes", "no"] * 12}, "ambiguous"),
        (SURVIVAL, {"status": [*"1" * 4, *"0" * 20]}, "Too few events: 4 of the 24"),
        (SURVIVAL, {"status": "1", "time": ["3 years", *"9" * 23]}, "should hold numbers.*3 years"),
        ({"label": "os_event"}, {"os_event": ["1", "0"] * 12}, "--time time --event os_event"),
        ({"label": "time"}, {}, "--value time"),
        ({"value": "dose"}, {"dose": ["1", "2"] * 12}, "3 different values.*--label"),
    ],
)
def test_an_outcome_that_cannot_be_used_names_the_remedy(settings, columns, message):
    with pytest.raises(InputError, match=message):
        cohort_of(settings, **columns)


def test_two_censored_patients_do_not_limit_the_folds():
    data = scored("survival", 40)
    data = replace(data, outcome=replace(data.outcome, events=np.arange(40) > 1))
    assert folds_of(data, 5).max() == 4


@pytest.mark.parametrize("planted", [0, 6])
def test_two_visits_of_each_patient_neither_hide_signal_nor_make_it(planted):
    def p_value(seed):
        once, twice = scored("value", 60, planted=planted, seed=seed), np.arange(60).repeat(2)
        data, rng = once.take(twice), np.random.default_rng(seed)
        data.values[:] += rng.normal(0, 0.2, data.values.shape)
        outcome = Value(data.outcome.values + np.tile([0, 0.1], 60), data.cohorts)
        return permutation_test(replace(data, outcome=outcome), data.cohorts, 99, 0).p_value

    found = np.mean([p_value(seed) <= 0.05 for seed in range(20)])
    assert found >= 0.7 if planted else found <= 0.15
