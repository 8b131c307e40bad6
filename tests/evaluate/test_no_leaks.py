from dataclasses import replace

import numpy as np
import pytest
from known_truth import SMALL, evaluation_of, folds_of, gaussian, samples_of, small_recipe

from genequorum.consensus.votes import Ballot, Voter, hold_vote
from genequorum.evaluate.estimates import Evaluation
from genequorum.evaluate.methods import BORDA, Method
from genequorum.evaluate.predictions import Predictions, save_predictions
from genequorum.evaluate.rivals import Rivals
from genequorum.evaluate.summary import Scores
from genequorum.protocols.frequent import frequent_variant
from genequorum.search.selection import Selection


def scores(predictions, metric="auc"):
    table = Scores(predictions).table()
    return table[table["metric"] == metric].set_index("model")["value"]


@pytest.mark.parametrize(
    "changes",
    [
        {"consensus": {"size": "auto"}, "baselines": {"correlation": 5}},
        {
            "search": SMALL["search"] | {"fitness": ["contrast"]},
            "operating_point": {"sensitivity": 0.8},
        },
        {
            "impute": "knn",
            "consensus": {"thresholds": [1]},
            "final": {"model": "ensemble", "resample": "smote", "tuner_evaluations": 4},
        },
    ],
    ids=["ridge", "self-normalising", "smote and ensemble"],
)
def test_nothing_fitted_for_a_fold_depends_on_its_held_out_samples(changes):
    recipe = small_recipe(**changes)
    classes, shared = (2, None) if recipe.operating_point else (3, False)
    data = gaussian(50, 60, classes=classes, shared=shared)
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.02] = np.nan
    data.values[9, data.outcome.labels == 0] = np.nan
    folds = folds_of(data)
    test, labels, values = folds[0] == 0, data.outcome.labels, data.values.copy()
    # Every held-out label changes, and the values of all held-out samples but one.
    witness, *others = np.flatnonzero(test)
    values[:, others] += 5
    changed = samples_of(values, np.where(test, (labels + 1) % classes, labels), shared=shared)
    data, changed = (
        replace(own, outcome=own.outcome.aiming_at(recipe.operating_point, 1))
        for own in (data, changed)
    )
    before, after = (evaluation_of(own, folds, recipe) for own in (data, changed))
    said = [own.held_out(folds, Rivals(own.samples.values[-3:])) for own in (before, after)]
    np.testing.assert_equal(before.chosen[1], after.chosen[1])
    for name in ("scores", "decisions"):
        assert np.array_equal(*(getattr(own, name)[:, 0, witness] for own in said))


def test_noise_scores_a_half_held_out_though_it_looks_good_apparently():
    honest, apparent = [], []
    for seed in range(6):
        data = gaussian(80, 1000, planted=0, seed=seed, shared=bool(seed % 2))
        evaluation = evaluation_of(data, folds_of(data), small_recipe())
        honest.append(scores(evaluation.held_out(folds_of(data))))
        apparent.append(scores(evaluation.apparent(data, folds_of(data)))["panel"])
    for model in ("panel", "borda", "t_test", "lasso", "random_search"):
        assert np.mean([own[model] for own in honest]) == pytest.approx(0.5, abs=0.08)
    assert np.mean(apparent) > 0.8


@pytest.mark.parametrize("sizes", [(30, 3), (4, 3), (4, 3, 20)], ids=str)
def test_no_model_is_biased_where_a_class_has_three_patients(sizes):
    labels, found = np.repeat(np.arange(len(sizes)), sizes), []
    recipe = small_recipe(baselines={"methods": ["t_test", "lasso"]})
    for seed in range(20):
        data = samples_of(
            np.random.default_rng(seed).normal(size=(60, len(labels))), labels, None, seed % 2 == 1
        )
        folds = folds_of(data, 5)
        predictions = evaluation_of(data, folds, recipe).held_out(folds)
        found.append(scores(predictions))
    assert {own["majority"] for own in found} == {0.5}
    assert scores(predictions, "balanced_accuracy")["majority"] == pytest.approx(1 / len(sizes))
    for model in ("panel", "borda", "t_test", "lasso"):
        assert np.mean([own[model] for own in found]) == pytest.approx(0.5, abs=0.12)


def test_fifty_small_classes_with_planted_markers_score_high():
    labels = np.arange(170) % 50
    values = np.random.default_rng(0).normal(size=(200, 170)) + 8 * np.eye(200)[:, labels]
    search = {"selectors": ["ga"], "fitness": ["nb"], "evaluations": 30}
    recipe = small_recipe(search=search, consensus={"size": 50}, baselines={"methods": []})
    data = samples_of(values, labels, shared=True)
    found = scores(evaluation_of(data, folds_of(data, 5), recipe).held_out(folds_of(data, 5)))
    assert found["panel"] > 0.95
    assert found["majority"] == 0.5


def test_folds_that_are_shared_among_jobs_add_up_to_the_whole(tmp_path):
    data = gaussian()
    folds = folds_of(data)
    evaluation = evaluation_of(data, folds, small_recipe())
    for part in range(2):
        found = evaluation.held_out(folds, None, slice(part, None, 2))
        save_predictions(tmp_path / f"{part}.npz", {"held_out": found})
    parts = Predictions.load(tmp_path.iterdir(), data.outcome)["held_out"]
    assert Scores(parts).table().equals(Scores(evaluation.held_out(folds)).table())


def test_forced_genes_lead_every_panel_and_auto_stays_small():
    data = gaussian(120, 300, planted=3, effect=2.5)
    recipe = small_recipe(consensus={"size": "auto"})
    evaluation = evaluation_of(data, folds_of(data), recipe, forced=[299])
    evaluation.held_out(folds_of(data))
    panels = [own["genes"]["panel"] for own in evaluation.chosen.values()]
    assert all(panel[0] == 299 and len(panel) <= 8 for panel in panels)


def test_an_empty_set_has_no_score_and_no_say_in_the_borda_count():
    data, none = gaussian(), np.zeros(0, int)
    voters = [Voter("ga", "nb", np.arange(5)), Voter("de", "nb", none)]
    recipe = small_recipe(consensus={"thresholds": [2]}, final={"classifiers": ["nb"]})
    evaluation = Evaluation(data, none, [[Ballot(np.arange(300), voters)]], recipe, 0)
    found = evaluation.apparent(data, folds_of(data))
    assert len(evaluation.chosen[0]["genes"]["panel"]) == 0
    assert set(scores(found).index) == {"ga+nb", "borda", "majority"}
    only = found.of(Method("selector", "ga", "nb"))
    assert np.array_equal(found.of(BORDA).decisions, only.decisions)


def test_the_round_rule_and_its_variant():
    sets = [[0, 1, 2], [0, 1, 3], [0, 1, 2], [0, 1, 2], [0, 4]]
    first = Selection("ga", "knn", 0, 0, [], 0, [], 0, 0, 0)
    rounds = [replace(first, round=n, genes=np.array(own)) for n, own in enumerate(sets)]
    ballot = hold_vote(rounds, 0.8, np.arange(10))
    assert ballot.at_least(1).tolist() == [0, 1]
    assert frequent_variant(ballot, rounds, {"ga": 3}, 0)[0].at_least(1).tolist() == [0, 1, 2]


def test_votes_by_chance_match_random_voters():
    rng = np.random.default_rng(0)
    sizes = rng.integers(5000, 12000, 8)
    voters = [Voter("", "", rng.choice(20_000, size, replace=False)) for size in sizes]
    ballot = Ballot(np.arange(20_000), voters)
    expected = ballot.expected_counts()
    assert (np.abs(np.bincount(ballot.votes()) - expected) < 4 * np.sqrt(expected)).all()
