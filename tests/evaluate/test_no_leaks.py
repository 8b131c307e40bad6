from dataclasses import replace

import numpy as np
import pytest
from known_truth import design_of, gaussian, small_recipe

from genequorum.consensus.votes import FREQUENT, Ballot, Voter, hold_vote, hold_votes
from genequorum.evaluate.baselines import held_out_baselines
from genequorum.evaluate.estimates import apparent_estimate, held_out_estimate
from genequorum.evaluate.predictions import Predictions
from genequorum.evaluate.summary import metrics_table
from genequorum.search.chunks import plan_chunks
from genequorum.search.job import Selection, run_job
from genequorum.search.screen import screen_splits
from genequorum.study.recipe import Consensus, Recipe


def ballots_of(data, design, recipe):
    """Through the functions that the workflow's jobs call."""
    pools = screen_splits(data.values, design, recipe.search, True, recipe.impute)
    selections = []
    for selector, own in recipe.search.selectors.items():
        search = recipe.search.model_copy(update={"selectors": {selector: own}})
        for chunk in plan_chunks(recipe):
            selections += run_job(
                data.values, design, pools["pools"], search, recipe.impute, 0, chunk
            )
    return hold_votes(selections, recipe.consensus, 0, **pools)


def held_out(data, design, recipe):
    ballots = ballots_of(data, design, recipe)
    ours, panels = held_out_estimate(data, design, ballots, recipe, 0)
    theirs, _ = held_out_baselines(data, design, panels, data.values[-3:], recipe, 0)
    return Predictions.join([ours, theirs]), panels


def aucs(predictions):
    return metrics_table(predictions, None).query("metric == 'auc'").set_index("model")["value"]


@pytest.mark.parametrize(
    "changes",
    [
        {"consensus": {"size": "auto"}, "baselines": {"correlation": 5}},
        {
            "impute": "knn",
            "consensus": {"thresholds": [1]},
            "final": {"model": "ensemble", "resample": "smote", "tuner_evaluations": 4},
        },
    ],
    ids=["ridge", "smote and ensemble"],
)
def test_nothing_fitted_for_a_fold_depends_on_its_held_out_samples(changes):
    data, recipe = gaussian(50, 60, classes=3), small_recipe(**changes)
    data.values[np.random.default_rng(0).random(data.values.shape) < 0.02] = np.nan
    design = design_of(data)
    test = design.folds[0] == 0
    before, panels = held_out(data, design, recipe)

    # Every held-out label changes, and the values of all held-out samples but one.
    labels, values = np.where(test, (data.labels + 1) % 3, data.labels), data.values.copy()
    witness, *others = np.flatnonzero(test)
    values[:, others] += 5
    changed = replace(data, labels=labels, values=values)
    after, new_panels = held_out(changed, replace(design, labels=labels), recipe)
    assert np.array_equal(panels[1].genes, new_panels[1].genes)
    assert panels[1].tuning == new_panels[1].tuning
    assert np.array_equal(before.scores[:, 0, witness], after.scores[:, 0, witness])


def test_noise_scores_a_half_held_out_though_it_looks_good_apparently():
    recipe, honest, apparent = small_recipe(), [], []
    for seed in range(6):
        data = gaussian(80, 1000, planted=0, seed=seed)
        design = design_of(data)
        honest.append(aucs(held_out(data, design, recipe)[0]))
        ballots = ballots_of(data, design, recipe)
        apparent.append(aucs(apparent_estimate(data, design, ballots, recipe, 0)[0])["panel"])
    for model in ("panel", "borda", "t_test", "lasso", "random_search"):
        assert np.mean([own[model] for own in honest]) == pytest.approx(0.5, abs=0.08)
    assert np.mean(apparent) > 0.8


def test_folds_that_are_shared_among_jobs_add_up_to_the_whole(tmp_path):
    data, recipe = gaussian(), small_recipe()
    design = design_of(data)
    arguments = (data, design, ballots_of(data, design, recipe), recipe, 0)
    for part in range(2):
        held_out_estimate(*arguments, slice(part, None, 2))[0].save(tmp_path / f"{part}.npz")
    parts, whole = Predictions.load(tmp_path.iterdir()), held_out_estimate(*arguments)[0]
    assert metrics_table(parts, 1).equals(metrics_table(whole, 1))


def test_forced_genes_lead_every_panel_and_auto_stays_small():
    data = gaussian(120, 300, planted=3, effect=2.5)
    design = replace(design_of(data), forced=np.array([299]))
    _, panels = held_out(data, design, small_recipe(consensus={"size": "auto"}))
    assert all(panel.genes[0] == 299 and len(panel.genes) <= 8 for panel in panels.values())


def test_an_empty_set_has_no_score_and_no_say_in_the_borda_count():
    data = gaussian()
    voters = [Voter("ga", "nb", "", np.arange(5)), Voter("de", "nb", "", np.zeros(0, int))]
    recipe = small_recipe(consensus={"thresholds": [2]}, final={"classifiers": ["nb"]})
    found, panels = apparent_estimate(
        data, design_of(data), [Ballot(np.arange(300), np.ones(300), voters)], recipe, 0
    )
    assert len(panels[0].genes) == 0
    assert set(aucs(found).index) == {"ga+nb", "borda"}
    assert np.array_equal(found.decisions[found.row("borda")], found.decisions[found.row("ga+nb")])


def test_the_round_rule_and_its_variant():
    sets = [[0, 1, 2], [0, 1, 3], [0, 1, 2], [0, 1, 2], [0, 4]]
    rounds = [
        Selection("ga", "knn", 0, n, np.array(own), 0, [], 0, 0, 0) for n, own in enumerate(sets)
    ]
    settings = Consensus(round_share=0.8, most_frequent={"ga": 3})
    ballot = hold_vote(rounds, settings, 0, np.arange(10), np.ones(10))
    assert ballot.at_least(1).tolist() == [0, 1]
    assert ballot.at_least(1, FREQUENT).tolist() == [0, 1, 2]


def test_votes_by_chance_match_random_voters():
    rng = np.random.default_rng(0)
    sizes = rng.integers(5000, 12000, 8)
    voters = [Voter("", "", "", rng.choice(20_000, size, replace=False)) for size in sizes]
    ballot = Ballot(np.arange(20_000), np.ones(20_000), voters)
    expected = ballot.expected_counts()
    assert (np.abs(np.bincount(ballot.votes()) - expected) < 4 * np.sqrt(expected)).all()


def test_the_default_recipe_is_one_job_for_each_selector_and_classifier():
    assert [len(chunk) for chunk in plan_chunks(Recipe())] == [16]
