"""The default model for expression data, on samples that it never saw."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_truth import classes_of, evaluation_of, folds_of, gaussian, small_recipe
from sklearn.metrics import roc_auc_score

from genequorum.evaluate.rivals import Rivals
from genequorum.evaluate.summary import Scores
from genequorum.model.split import run_split
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.normalise.tmm import builtin_engine
from genequorum.search.screen import screen, settle
from genequorum.splits.samples import Unseen
from genequorum.splits.units import Units

NONE = np.zeros(0, int)


def fitted(data, forced=NONE, **changes):
    """Trained on the first half. Returns the choice, and the other half."""
    half = np.arange(len(data)) < len(data) // 2
    return run_split(data.take(half), np.array(forced), small_recipe(**changes), 0, 0), data.take(
        ~half
    )


@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from([None, 0.1]))
def test_any_constant_of_a_sample_cancels_even_with_gaps_and_zeros(seed, classes, offset):
    data = gaussian(48, 40, classes=classes, seed=seed)
    data = replace(data, values=data.values + 6, units=Units(True, offsets=[offset or 0]))
    choice, new = fitted(data, search={"selectors": "ga", "fitness": "nb", "evaluations": 20})
    rng, values = np.random.default_rng(seed), new.values[choice.panel].astype(float)
    values[0, ::3], values[1, ::4] = np.nan, -np.inf
    moved = values + rng.uniform(-30, 30, len(new))
    assert choice.model.scores(moved) == pytest.approx(choice.model.scores(values), abs=1e-8)
    assert choice.model.learner.weights.sum(axis=1) == pytest.approx(0, abs=1e-8)


def test_folds_give_the_model_the_counts_that_a_user_has():
    counts = np.random.default_rng(0).poisson(np.geomspace(0.3, 9000, 200)[:, None], (200, 9)) * 1.0
    logs, factors, _ = builtin_engine(counts)
    added = FrozenNormalisation.from_counts([], counts, factors, None).added
    amounts = 2 ** Units(True, offsets=[added]).measured(logs.astype(np.float32), 0)
    assert amounts / amounts.sum(axis=0) * counts.sum(axis=0) == pytest.approx(
        counts, rel=1e-5, abs=1e-4
    )


@pytest.mark.parametrize(("size", "partners"), [(2, 1), (4, 1), (12, 4)])
def test_markers_that_all_rise_are_set_against_steady_genes(size, partners):
    data = gaussian(160, 400, planted=8, effect=7, shared=True)
    choice, new = fitted(data, consensus={"size": size})
    steady = choice.screened.steady_chosen
    assert len(steady) == partners
    assert set(choice.panel) - set(steady) <= set(range(8))
    assert (
        choice.predict(Unseen(new.values, new.cohorts)).decisions == new.outcome.labels
    ).mean() > 0.97


def test_forced_genes_that_all_rise_and_fill_the_panel_get_steady_partners():
    data = gaussian(160, 100, planted=3, effect=3, shared=True)
    choice, new = fitted(data, [0, 1, 2], consensus={"size": 3})
    assert choice.panel.tolist() == [0, 1, 2, *choice.screened.steady_chosen]
    assert (
        roc_auc_score(
            new.outcome.labels, choice.predict(Unseen(new.values, new.cohorts)).scores[:, 1]
        )
        > 0.97
    )


def test_an_easy_class_leaves_places_for_the_others():
    data = gaussian(240, 600, planted=0, classes=3, shared=True)
    data.values[:200] += 4 * (data.outcome.labels == 0)
    data.values[200:205] += 2 * (data.outcome.labels == 2)
    choice, new = fitted(data, consensus={"size": 12})
    assert (
        choice.predict(Unseen(new.values, new.cohorts)).decisions == new.outcome.labels
    ).mean() > 0.85


def test_large_changes_go_first_and_a_gene_near_zero_in_both_classes_is_no_candidate():
    data = gaussian(100, 200, planted=0)
    labels, values = data.outcome.labels, data.values + 8
    values[0] = 8 + 0.25 * (values[0] - 8) + 0.6 * labels  # the higher t, but a small change
    values[1] += 1.8 * labels
    values[2] += 3 * labels - 12  # near zero in both
    values[3] += 9 * labels - 12  # near zero in one
    pool = screen(settle(replace(data, values=values, units=Units(True, [1.0])))).pool(6).tolist()
    assert [gene for gene in pool if gene < 4] == [3, 1, 0]


@pytest.mark.parametrize(
    ("units", "shared"), [(1, True), (np.geomspace(0.01, 100, 50)[:, None], False)]
)
def test_features_in_different_units_keep_an_ordinary_model(units, shared):
    data = gaussian(genes=50, shared=None)
    assert settle(replace(data, values=data.values * units)).units.shared is shared


def test_calls_weigh_unequal_classes_equally_while_probabilities_keep_their_shares():
    data = gaussian(3000, 40, planted=6, effect=0.5, shared=True)
    data = data.take((data.outcome.labels == 0) | (np.arange(3000) % 10 == 1))
    choice, new = fitted(data)
    calls, chances = choice.predict(Unseen(new.values, new.cohorts))
    found = [(calls[new.outcome.labels == label] == label).mean() for label in (0, 1)]
    assert abs(found[0] - found[1]) < 0.15
    assert chances[:, 1].mean() == pytest.approx(new.outcome.labels.mean(), abs=0.03)


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_the_panel_and_its_baselines_reach_the_operating_point_on_held_out_samples(aim):
    data, recipe = (
        gaussian(400, 60, planted=6, effect=0.6, shared=True),
        small_recipe(operating_point={aim: 0.9}),
    )
    outcome = classes_of(data.outcome.labels, 0).aiming_at(recipe.operating_point, 0)
    data, folds = replace(data, outcome=outcome), folds_of(data, 4)
    table = Scores(
        evaluation_of(data, folds, recipe).held_out(folds, Rivals(data.values[:2]))
    ).table()
    reached = table[table["metric"] == aim].set_index("model")["value"]
    for model in ("panel", "t_test", "up_minus_down", "lasso", "random_panel", "clinical"):
        assert reached[model] == pytest.approx(0.9, abs=0.07), model


@pytest.mark.parametrize(
    ("signs", "shared"), [([1], False), ([1, 1, 1], False), ([1, 1, -1], True)]
)
def test_a_few_candidates_are_set_against_one_another_only_if_they_would_not_cancel(signs, shared):
    data = gaussian(200, len(signs), planted=0, shared=None)
    data.values[:] += 2 * np.outer(signs, data.outcome.labels)
    choice, new = fitted(data)
    assert choice.training.units.shared is shared
    called = choice.predict(Unseen(new.values, new.cohorts)).decisions
    assert (called == new.outcome.labels).mean() > 0.75
