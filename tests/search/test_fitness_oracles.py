"""The fast classifiers against scikit-learn, on the same folds."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import cohort
from scipy.special import logit
from scipy.stats import spearmanr
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from genequorum.classes.outcome import Classes
from genequorum.search.fitness import make_fitness

cohorts = st.builds(
    cohort,
    seed=st.integers(0, 10**6),
    genes=st.sampled_from([1, 2, 7, 20, 65, 300]),
    samples=st.integers(24, 150),
    classes=st.integers(2, 4),
    effect=st.sampled_from([0.0, 1.0, 4.0]),
    folds=st.integers(2, 5),
)


def ours(name, data, **parameters):
    return make_fitness(name, *data, **parameters).predict(np.arange(len(data[0])))


def theirs(model, data, method):
    values, labels, folds = data
    table = values.T.astype(float)
    return cross_val_predict(model, table, labels, cv=PredefinedSplit(folds), method=method)


@given(cohorts, st.sampled_from([1, 2, 5, 9]))
def test_knn_votes_as_scikit_learn_does(data, neighbours):
    decisions, probabilities = ours("knn", data, neighbours=neighbours)
    expected = theirs(KNeighborsClassifier(neighbours), data, "predict_proba")
    np.testing.assert_allclose(probabilities, expected)
    np.testing.assert_array_equal(decisions, expected.argmax(axis=1))


def test_knn_shares_the_last_votes_among_tied_samples():
    values = np.array([[0, 0, 1, 1, -1, -1, 5]], np.float32)
    data = values, np.array([0, 0, 1, 1, 1, 0, 0]), np.array([0] + [-1] * 6)
    # One vote from the copy, and two shared among four samples, of which three are class 1.
    np.testing.assert_allclose(ours("knn", data, neighbours=3)[1][0], [1.5 / 3, 1.5 / 3])


@given(cohorts)
def test_nb_has_scikit_learns_posteriors(data):
    decisions, probabilities = ours("nb", data)
    expected = theirs(GaussianNB(), data, "predict_proba")
    np.testing.assert_array_equal(decisions, expected.argmax(axis=1))
    np.testing.assert_allclose(probabilities, expected, atol=1e-3 * (expected.shape[1] - 1))
    moderate = expected.min(axis=1) > 1e-3
    np.testing.assert_allclose(probabilities[moderate], expected[moderate], atol=1e-5)


@given(st.integers(0, 10**6), st.integers(2, 3))
def test_nb_agrees_on_genes_that_are_constant_in_a_class(seed, classes):
    values, labels, folds = cohort(seed, genes=8, classes=classes)
    values[0], values[1, labels == 0] = 0, -1
    values[2] = np.where(np.arange(60) == 7, 7.7, -0.13)
    data = values, labels, folds
    np.testing.assert_array_equal(ours("nb", data)[0], theirs(GaussianNB(), data, "predict"))


def test_nb_keeps_its_ranking_where_exact_probabilities_saturate():
    data = cohort(0, genes=3000, planted=3000)
    exact = theirs(GaussianNB(), data, "predict_log_proba") @ [-1, 1]
    assert np.abs(exact).min() > 100
    assert spearmanr(ours("nb", data)[1].astype(np.float32)[:, 1], exact).statistic > 0.999


@given(cohorts, st.sampled_from([0.1, 1.0, 30.0]))
def test_svm_reaches_libsvms_solution(data, penalty):
    values, labels, folds = data
    decisions, probabilities = ours("svm", data, C=penalty)
    for train, test in PredefinedSplit(folds).split():
        model = SVC(C=penalty, gamma="auto", tol=1e-6, decision_function_shape="ovo")
        model.fit(values.T[train], labels[train])
        margins = model.decision_function(values.T[test])
        clear = np.abs(margins).reshape(len(test), -1).min(axis=1) > 0.02
        np.testing.assert_array_equal(decisions[test][clear], model.predict(values.T[test])[clear])
        if margins.ndim == 1:
            np.testing.assert_allclose(logit(probabilities[test, 1]) / 2, margins, atol=0.02)


def impurity(labels):
    return len(labels) - (np.bincount(labels) ** 2).sum() / len(labels)


def best_split(table, labels):
    """By trying every cut. Equal splits go to the first gene and the lowest threshold."""
    order = table.argsort(axis=0)
    ordered = np.take_along_axis(table, order, axis=0)
    left = np.eye(labels.max() + 1)[labels[order]].cumsum(axis=0)
    sides = [left[:-1], left[-1] - left[:-1]]
    purity = sum((side**2).sum(axis=2) / side.sum(axis=2) for side in sides)
    purity = np.where(np.diff(ordered, axis=0) > 0, purity, -1).T
    gene, cut = np.argwhere(purity > purity.max() - 1e-9)[0]
    return gene, ordered[cut : cut + 2, gene].mean()


@given(cohorts, st.booleans())
def test_a_tree_is_the_one_whose_every_split_attains_scikit_learns_decrease(data, with_ties):
    values, labels, folds = data
    table = (values.round() if with_ties else values).T.astype(float)
    decisions, _ = ours("dt", (table.T, labels, folds))

    def follow(members, tests):
        stump = DecisionTreeClassifier(max_depth=1).fit(table[members], labels[members]).tree_
        if stump.node_count == 1:
            assert (decisions[tests] == np.bincount(labels[members]).argmax()).all()
            return
        gene, threshold = best_split(table[members], labels[members])
        left = table[:, gene] <= threshold
        sides = [members[side[members]] for side in (left, ~left)]
        best = stump.impurity[1:] @ stump.n_node_samples[1:]
        assert sum(impurity(labels[side]) for side in sides) == pytest.approx(best, abs=1e-4)
        follow(sides[0], tests[left[tests]])
        follow(sides[1], tests[~left[tests]])

    follow(np.flatnonzero(folds != 1), np.flatnonzero(folds == 1))


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_a_tree_on_one_gene_predicts_as_scikit_learn_does(seed, classes):
    data = cohort(seed, genes=1, samples=90, classes=classes)
    expected = theirs(DecisionTreeClassifier(), data, "predict")
    np.testing.assert_array_equal(ours("dt", data)[0], expected)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_contrast_is_the_nearest_centroid_of_centred_samples(classes):
    values, labels, folds = cohort(0, classes=classes)
    genes = np.arange(2, 14)
    centred = (values[genes] - values[genes].mean(axis=0)).T
    theirs = cross_val_predict(NearestCentroid(), centred, labels, cv=PredefinedSplit(folds))
    assert np.array_equal(make_fitness("contrast", values, labels, folds).predict(genes)[0], theirs)


@pytest.mark.parametrize("classes", [2, 3])
def test_separability_is_one_over_one_plus_the_mean_fisher_ratio(classes):
    values, labels, folds = cohort(8, classes=classes)
    values[0] = 0
    masks = np.random.default_rng(0).random((4, len(values))) < 0.3
    by_class = pd.DataFrame(values.T.astype(float)).groupby(labels)
    means, variances = by_class.mean().to_numpy(), by_class.var(ddof=0).to_numpy() + 1e-30
    pairs = combinations(range(classes), 2)
    ratios = np.mean([(means[a] - means[b]) ** 2 / variances[[a, b]].sum(0) for a, b in pairs], 0)
    outcome = Classes(labels, np.arange(classes).astype(str))
    found = outcome.subset_losses(values, folds, "separability", "brier", 0)(masks, None)
    np.testing.assert_allclose(found, [1 / (1 + ratios[mask].mean()) for mask in masks], rtol=1e-6)
