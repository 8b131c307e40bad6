"""Spaces, losses and the cost built from them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from known_truth import classes_of
from planted import cohort
from sklearn.metrics import accuracy_score, balanced_accuracy_score, brier_score_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_sample_weight

from genequorum.search.losses import make_loss
from genequorum.search.objective import SubsetObjective
from genequorum.search.run import run_search
from genequorum.search.spaces import AnySubset, Capped

heights = st.sampled_from([0, 0.25, 0.5, 0.75, 1]) | st.floats(0, 1, width=32)


@given(arrays(np.float32, (20, 6), elements=heights), st.integers(1, 8))
def test_the_highest_genes_above_one_half_are_on(positions, limit):
    for space, most in (Capped(6, limit), limit), (AnySubset(6), 6):
        for position, mask in zip(positions, space.decode(positions), strict=True):
            count = np.clip((position > 0.5).sum(), 1, most)
            assert set(mask.nonzero()[0]) == set((-position).argsort(kind="stable")[:count])


def test_a_panel_move_nearly_always_changes_the_panel_by_a_gene_or_two():
    space, rng = Capped(500, 20), np.random.default_rng(0)
    positions = rng.random((200, 500), np.float32)
    before = space.decode(positions)
    space.mutate(positions, np.ones(200, int), rng)
    changes = (space.decode(positions) != before).sum(axis=1)
    assert changes.max() == 2
    assert (changes > 0).mean() > 0.9


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_losses_match_scikit_learns_metrics(seed, classes):
    _, labels, folds = cohort(seed, classes=classes)
    folds -= 1
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(classes), len(labels))
    decisions, scored = probabilities.argmax(axis=1), folds >= 0
    corrected = probabilities / np.bincount(labels)
    corrected /= corrected.sum(axis=1, keepdims=True)
    truth = labels[scored]
    weights = compute_sample_weight("balanced", truth)
    expected = {
        "error": 1 - accuracy_score(truth, decisions[scored]),
        "balanced_error": 1 - balanced_accuracy_score(truth, decisions[scored]),
        "brier": brier_score_loss(
            truth, corrected[scored], sample_weight=weights, scale_by_half=True
        ),
    }
    for name, value in expected.items():
        assert make_loss(name, labels, folds)(
            decisions[None], probabilities[None]
        ) == pytest.approx([value])


def test_brier_gives_nothing_for_favouring_the_majority():
    labels = (np.arange(100) < 10).astype(int)
    loss = make_loss("brier", labels, np.zeros(100))
    assert loss(None, np.tile([0.9, 0.1], (1, 100, 1))) == pytest.approx(0.25)
    assert loss(None, np.tile([0.99, 0.01], (1, 100, 1))) > 0.4


@pytest.mark.parametrize("max_genes", [10, None])
def test_the_reported_cost_is_that_of_the_reported_genes(max_genes):
    values, labels, folds = cohort(0, genes=400)
    found = run_search(
        values,
        classes_of(labels),
        folds,
        selector="ga",
        classifier="knn",
        evaluations=500,
        rng=np.random.default_rng(0),
        max_genes=max_genes,
        loss="error",
        size_penalty=0.1,
        classifier_parameters={"neighbours": 3},
    )
    model, splits = KNeighborsClassifier(3), PredefinedSplit(folds)
    wrong = cross_val_predict(model, values[found.genes].T, labels, cv=splits) != labels
    assert found.cost == pytest.approx(0.9 * wrong.mean() + 0.1 * len(found.genes) / 400)


def test_repeats_are_remembered_and_sure_losers_skipped():
    values, labels, folds = cohort(1, genes=4, effect=9)
    losses = classes_of(labels).subset_losses(values, folds, "nb", "error", 0)
    objective = SubsetObjective(AnySubset(4), 5, losses, 0.5, relevance=None)
    assert objective(np.array([[0.9, 0, 0, 0], [0.6, 0.1, 0, 0]])).tolist() == [0.125, 0.125]
    rows = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]])
    assert objective(rows, must_beat=0.25).tolist() == [np.inf, 0.25, 0.125, np.inf]
    assert (len(objective.known), objective.skipped, objective.remaining) == (2, 1, 0)
