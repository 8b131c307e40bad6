"""What every registered classifier must do."""

import numpy as np
import pytest
from planted import cohort
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from genequorum.errors import InputError
from genequorum.search.fitness import CLASSIFIERS, additive, classifier_parameters, make_fitness

# The SVM lays samples out by class and fold, and that order sets where in its tolerance it stops.
SOLVER = {"svm": 1e-3}
GENES = np.arange(12)
FAST = [name for name, (path, _) in CLASSIFIERS.items() if path.startswith(".")]
every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def build(name, *data):
    return make_fitness(name, *data, **({"n_estimators": 15} if name == "rf" else {}))


@every_classifier
@pytest.mark.parametrize("classes", [2, 3])
def test_learns_planted_classes(name, classes):
    values, labels, folds = cohort(0, classes=classes, planted=12, effect=4)
    decisions, probabilities = build(name, values, labels, folds).predict(GENES)
    assert (decisions == labels).mean() > 0.85
    assert ((probabilities / np.bincount(labels)).argmax(axis=1) == labels).mean() > 0.85
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@every_classifier
def test_a_folds_own_labels_change_nothing_in_it(name):
    values, labels, folds = cohort(1, classes=3)
    changed = np.where(folds == 1, (labels + 1) % 3, labels)
    before = build(name, values, labels, folds).predict(GENES)
    after = build(name, values, changed, folds).predict(GENES)
    for one, other in zip(before, after, strict=True):
        np.testing.assert_allclose(
            one[folds == 1], other[folds == 1], rtol=0, atol=SOLVER.get(name, 0)
        )


@every_classifier
def test_fold_minus_one_only_trains(name):
    values, labels, folds = cohort(2)
    _, expected = build(name, values, labels, folds).predict(GENES)
    _, single = build(name, values, labels, np.where(folds == 2, 2, -1)).predict(GENES)
    np.testing.assert_allclose(
        single[folds == 2], expected[folds == 2], atol=SOLVER.get(name, 1e-6)
    )
    assert (single[folds != 2] == 0.5).all()


@every_classifier
@pytest.mark.parametrize("trained", [[1, 1, 2], [0, 2, 2], [1, 1, 1], [2]])
def test_a_class_absent_from_training_is_never_predicted(name, trained):
    labels = np.array([*trained, 0, 1, 2])
    values = cohort(3, samples=len(labels))[0]
    folds = np.array([-1] * len(trained) + [0] * 3)
    decisions, probabilities = build(name, values, labels, folds).predict(GENES)
    assert set(decisions[-3:]) <= set(trained)
    np.testing.assert_allclose(probabilities[-3:, sorted(set(trained))].sum(axis=1), 1)


@pytest.mark.parametrize("name", FAST)
def test_constant_genes_give_probabilities(name):
    values, labels, folds = cohort(4)
    decisions, probabilities = build(name, 0 * values, labels, folds).predict(GENES)
    assert (decisions == 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("name", FAST)
@pytest.mark.parametrize("slots", [1, 3, 160])
def test_reused_work_gives_what_a_fresh_start_gives(name, slots, monkeypatch):
    monkeypatch.setattr(additive, "MOST_SUMS", slots)
    data = cohort(5, genes=700, samples=37, classes=3)
    fitness, rng = build(name, *data), np.random.default_rng(0)
    masks = rng.random((5, 700)) < 0.5
    for rate in [0.002, 0.3, 0.02, 0.002] * 4:
        parents, masks = masks, masks[rng.integers(5, size=5)] ^ (rng.random((5, 700)) < rate)
        for mask, *found in zip(masks, *fitness.predict_each(masks, parents.copy), strict=True):
            fresh = build(name, *data).predict(np.flatnonzero(mask))
            np.testing.assert_allclose(found[1], fresh[1], atol=2e-3)


def test_rounding_does_not_build_up_as_a_subset_shrinks():
    values, labels, folds = cohort(6, genes=6000, samples=20)
    fitness = make_fitness("svm", values, labels, folds)
    sums = additive.RecentSums(fitness)
    mask = np.ones(6000, bool)
    for gene in range(0, 5900, 2):
        mask[gene : gene + 2] = False
        total = sums.total(additive._pack(mask[None])[0])
    kept = values[mask][:, fitness.by_class()[0]].astype(float)
    exact = ((kept[:, :, None] - kept[:, None]) ** 2).sum(axis=0)
    np.testing.assert_allclose(np.hstack(total)[:20, :20], exact, rtol=1e-5)


@pytest.mark.parametrize("given", ["sklearn.linear_model.RidgeClassifier", RidgeClassifier()])
def test_any_scikit_learn_classifier_serves(given):
    values, labels, folds = cohort(7, classes=3)
    decisions, probabilities = make_fitness(given, values, labels, folds, alpha=50).predict(GENES)
    model, splits = RidgeClassifier(alpha=50), PredefinedSplit(folds)
    expected = cross_val_predict(model, values[GENES].T, labels, cv=splits)
    np.testing.assert_array_equal(decisions, expected)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), expected)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("forest", {}, "Choose from nb"),
        ("collections.Counter", {}, "Unknown classifier"),
        ("sklearn.__check_build.Anything", {}, "Unknown classifier"),
        ("sklearn.svm.SVR", {}, "not a scikit-learn classifier"),
        ("sklearn.svn.SVC", {}, "not a scikit-learn classifier"),
        ("sklearn.ensemble.VotingClassifier", {}, "wraps other estimators"),
        ("knn", {"k": 3}, "It takes neighbours"),
        ("knn", {"neighbours": 0}, "whole number"),
        ("knn", {"neighbours": "five"}, "whole number"),
        ("svm", {"C": 0}, "above 0"),
        ("rf", {"n_estimators": -1}, "n_estimators"),
    ],
)
def test_bad_settings_are_named(name, parameters, message):
    with pytest.raises(InputError, match=message):
        make_fitness(name, *cohort(0), **parameters)


def test_parameters_are_listed_with_their_defaults():
    assert classifier_parameters("knn") == {"neighbours": 5}
    assert classifier_parameters("rf")["n_estimators"] == 100
