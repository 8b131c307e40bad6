"""Several cohorts, from their values to held-out scores."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_truth import evaluation_of, folds_of, gaussian, several, small_recipe
from scipy.optimize import brentq
from scipy.stats import t
from sklearn.metrics import roc_auc_score

from genequorum import PanelClassifier
from genequorum.classes.outcome import Classes
from genequorum.evaluate.methods import PANEL, Method
from genequorum.evaluate.rivals import Rivals
from genequorum.evaluate.summary import Scores
from genequorum.inference.forest import random_effects
from genequorum.inference.permutation import Shuffler, permutation_test
from genequorum.search.screen import screen
from genequorum.splits.cohorts import aligned
from genequorum.splits.folds import inner_folds_of


def held_out(data, rivals=None, **changes):
    folds = folds_of(data)
    return Scores(evaluation_of(data, folds, small_recipe(**changes)).held_out(folds, rivals))


def test_offsets_and_class_shares_give_signal_at_the_nominal_rate():
    nulls = (several(seed=seed) for seed in range(60))
    p_values = [permutation_test(own, own.cohorts * 0, 99, 0).p_value for own in nulls]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.12
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.1)
    planted = several(planted=6)
    assert permutation_test(planted, planted.cohorts * 0, 99, 0).p_value == 0.01


@pytest.mark.parametrize("shares", [(0.2, 0.8), (0.2, 0.5, 0.8, 0.3)], ids=["two", "four"])
def test_every_model_scores_chance_on_offsets_alone_and_finds_planted_genes(shares):
    nulls = [held_out(several(0, seed, shares)).table() for seed in range(12)]
    means = sum(own.query("metric == 'auc'").set_index("model")["value"] for own in nulls) / 12
    assert means[["panel", "borda", "t_test", "lasso", "up_minus_down"]].between(0.4, 0.6).all()
    assert held_out(several(8, 0, shares, size=50)).estimate(PANEL, "auc")[0] > 0.85


def test_folds_and_permutations_respect_cohorts():
    four, two, rng = several(), several(shares=(0.3, 0.6)), np.random.default_rng(0)
    assert np.array_equal(folds_of(four), [four.cohorts])
    inner = inner_folds_of(four.outcome, four.groups, 5, rng)
    assert np.unique([inner, four.cohorts], axis=1).shape[1] == 4
    cells = np.unique([folds_of(two)[0], two.cohorts, two.outcome.labels], axis=1)
    assert cells.shape[1] == 3 * 2 * 2
    assert np.array_equal(four.cohorts[Shuffler(four, 0 * four.cohorts).draw(rng)], four.cohorts)


@given(st.integers(0, 1000))
def test_alignment_recovers_additive_class_effects_even_where_a_cohort_lacks_a_class(seed):
    rng, cohorts = np.random.default_rng(seed), np.arange(3).repeat(12)
    labels = np.concatenate(
        [np.arange(12) % 3, rng.integers(2, size=12), 1 + rng.integers(2, size=12)]
    )
    effects = rng.normal(size=(5, 3))
    values = effects[:, labels] + 10 * rng.normal(size=(5, 3))[:, cohorts]
    left = (
        aligned(values, Classes(labels, np.array([*"abc"]), cohorts=cohorts)) - effects[:, labels]
    )
    assert np.ptp(left, axis=1) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("shared", [True, False])
def test_a_gene_that_changes_direction_loses_to_a_steady_one_of_the_same_mean_effect(shared):
    data = several(shares=(0.5,) * 4, size=200, genes=30).with_shared(shared)
    labels = data.outcome.labels
    data.values[0] += np.array([1.6, 1.6, 1.6, -1.6])[data.cohorts] * labels
    data.values[1] += 0.7 * labels
    assert screen(data).pool(4)[0] == 1


def test_each_cohorts_score_is_its_own_auc_and_the_pooled_interval_spans_their_differences():
    data = several(6, size=100)
    data.values[:6, data.cohorts == 3] = np.random.default_rng(0).normal(size=(6, 100))
    scores = held_out(data)
    table = scores.cohort_table(np.array([*"wxyz"]), 0).query(
        "model == 'panel' and metric == 'auc'"
    )
    chances, labels = scores.predictions.of(PANEL).scores[0, :, 1], data.outcome.labels
    each = [roc_auc_score(labels[data.cohorts == c], chances[data.cohorts == c]) for c in range(4)]
    assert table["value"].tolist() == pytest.approx(each)
    value, low, _ = scores.estimate(PANEL, "auc")
    assert value == pytest.approx(np.mean(each))
    assert value - low >= t.ppf(0.975, 3) * np.std(each, ddof=1) / 2


def test_gene_effects_pool_by_paule_and_mandels_rule():
    effects, errors = np.array([0.1, 0.9, 1.6, 0.4]), np.array([0.2, 0.3, 0.25, 0.4])

    def pooled(between):
        weights = 1 / (errors**2 + between)
        return weights @ effects / weights.sum(), weights

    between = brentq(lambda own: pooled(own)[1] @ (effects - pooled(own)[0]) ** 2 - 3, 0, 10)
    mean, weights = pooled(between)
    half = t.ppf(0.975, 3) / np.sqrt(weights.sum())
    assert random_effects(effects, errors) == pytest.approx((mean, mean - half, mean + half), 1e-4)


def test_the_estimator_given_cohorts_ignores_them_and_predicts_a_new_one():
    data = several(6, shares=(0.1, 0.9, 0.2, 0.8, 0.5), size=60)
    X, y, new = data.values.T + 8, data.outcome.labels, data.cohorts == 4
    model = PanelClassifier(6, selectors="ga", evaluations=100, random_state=0)
    model.fit(X[~new], y[~new], cohorts=np.array([*"abcd"])[data.cohorts[~new]])
    assert set(model.panel_) == set(range(6))
    assert roc_auc_score(y[new], model.predict_proba(X[new])[:, 1]) > 0.85
    with pytest.raises(ValueError, match="Cohort 1 holds one class"):
        model.fit(X, y, cohorts=y)


def test_noise_genes_take_nothing_from_a_good_covariate_and_real_ones_add_to_it():
    def gain(planted, seed):
        data = gaussian(200, 500, planted, effect=0.9, seed=seed)
        age = data.outcome.labels + np.random.default_rng(seed + 1).normal(size=(1, 200))
        gains = held_out(data, Rivals(age)).added_value().set_index("metric")
        assert gains.loc[["auc", "sensitivity"], ["low", "high"]].abs().max(axis=None) <= 1
        return gains["gain"]["auc"]

    # One cohort's gain strays by about 0.015.
    assert np.mean([gain(0, seed) for seed in range(4)]) == pytest.approx(0, abs=0.03)
    assert gain(6, 0) > 0.1


def test_an_adjusted_screen_passes_over_genes_that_only_echo_a_covariate():
    data, rng = gaussian(300, 100, planted=0, shared=True), np.random.default_rng(1)
    age = 2 * data.outcome.labels + rng.normal(size=300)
    data.values[:4] += np.outer([1, -1, 1, -1], age)
    data.values[4:8] += np.outer([1, -1, 1, -1], data.outcome.labels)
    assert set(screen(data).pool(4)) == {0, 1, 2, 3}
    assert set(screen(replace(data, adjusting=age[None])).pool(4)) == {4, 5, 6, 7}


def test_a_signature_with_weights_is_scored_as_given_and_a_bare_list_is_refitted():
    data, weights = several(4), np.array([-1.0, 1, -1, 1])
    rivals = Rivals(
        None, {"wrong way": (data.values[:4], weights), "list": (data.values[:4], None)}
    )
    scores, sums = held_out(data, rivals), weights @ data.values[:4]
    each = [
        roc_auc_score(data.outcome.labels[data.cohorts == c], sums[data.cohorts == c])
        for c in range(4)
    ]
    assert scores.of(Method("signature", "wrong way"), "auc").tolist() == pytest.approx(each)
    assert np.mean(each) < 0.2
    assert scores.estimate(Method("signature", "list"), "auc")[0] > 0.8


def test_a_high_signature_score_stands_for_the_positive_class_even_if_it_comes_first():
    data = several(4)
    data = replace(data, outcome=data.outcome.with_positive("a", None))
    rivals = Rivals(None, {"up in a": (data.values[:4], np.array([-1.0, 1, -1, 1]))})
    assert held_out(data, rivals).estimate(Method("signature", "up in a"), "auc")[0] > 0.8


def test_a_blank_covariate_gets_the_median_even_if_a_whole_class_or_batch_lacks_it():
    data = several()
    for blank in (data.outcome.labels == 0, data.cohorts == 2):
        filled = data.with_features(np.where(blank, np.nan, 60.0)[None])
        assert filled.new_fills() == [60] and (filled.values == 60).all()


def test_a_panel_can_be_larger_than_the_default_pool():
    data = gaussian(40, 300)
    quick = {"selectors": ["ga"], "fitness": ["nb"], "evaluations": 20}
    assert (
        PanelClassifier(150, **quick).fit(data.values.T, data.outcome.labels).get_support().sum()
        == 150
    )
