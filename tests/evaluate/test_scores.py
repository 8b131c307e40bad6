import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_truth import classes_of, gaussian, lasso_weights
from scipy.stats import binomtest, rankdata
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from genequorum.classes.metrics import score
from genequorum.classes.moderated_t import moderated_t
from genequorum.evaluate.borda import borda
from genequorum.evaluate.intervals import wilson
from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.predictions import Predictions
from genequorum.evaluate.summary import Scores
from genequorum.model.calibration import fit_slope
from genequorum.model.fitting import RIDGE_C, fit_forest, fit_ridge, fit_svm
from genequorum.model.learners import softmax
from genequorum.outcome import Prediction
from genequorum.protocols.correlation import count_correlations
from genequorum.ranks import midranks
from genequorum.search.screen import Strengths


@given(st.integers(0, 10_000), st.integers(2, 5))
def test_metrics_equal_scikit_learns(seed, classes):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(40) % classes)
    scores = softmax(rng.integers(0, 3, (40, classes)).astype(float))
    calls = scores.argmax(axis=1)
    ours = score(scores, calls, labels, 1 if classes == 2 else None)
    how = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    oracle = {
        "auc": metrics.roc_auc_score(
            labels, scores[:, 1] if classes == 2 else scores, multi_class="ovr"
        ),
        "accuracy": metrics.accuracy_score(labels, calls),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, calls),
        "sensitivity": metrics.recall_score(labels, calls, **how),
        "precision": metrics.precision_score(labels, calls, **how),
        "f_measure": metrics.f1_score(labels, calls, **how),
        "mcc": metrics.matthews_corrcoef(labels, calls),
    }
    if classes == 2:
        oracle["specificity"] = metrics.recall_score(labels, calls, pos_label=0)
    assert {name: float(ours[name]) for name in oracle} == pytest.approx(oracle)


@given(st.integers(0, 10_000), st.sampled_from([0, 1, -1]))
def test_midranks_equal_scipys(seed, axis):
    values = np.random.default_rng(seed).integers(0, 4, (3, 7, 5))
    assert np.array_equal(midranks(values, axis) + 1, rankdata(values, axis=axis))


def test_folds_are_not_pooled_and_perfect_folds_keep_an_interval():
    labels, folds = np.array([0, 0, 0, 0, 0, 0, 1, 1]), np.array([[0, 0, 1, 1, 2, 2, 0, 1]])
    chance = np.array([0.1, 0.2, 0.7, 0.8, 0.99, 0.99, 0.6, 0.9])
    scores, places = np.column_stack([1 - chance, chance])[None, None], np.arange(8)
    about = (np.array([3]), places, places, folds, classes_of(labels, 1))
    table = Scores(Predictions([PANEL], scores, labels[None, None], *about)).table()
    table = table.set_index("metric")
    assert table["value"]["auc"] == table["value"]["accuracy"] == 1
    assert table["low"]["accuracy"] < 0.7


@pytest.mark.parametrize("classes", [2, 4])
def test_the_ridge_equals_scikit_learns(classes):
    data = gaussian(101, 12, classes=classes).take(np.r_[0:101:classes, 1:40])
    samples, labels = data.values.T.astype(float), data.outcome.labels
    theirs = LogisticRegression(C=RIDGE_C, class_weight="balanced", tol=1e-9).fit(samples, labels)
    ours = softmax(fit_ridge(samples, labels, classes).scores(samples))
    assert ours == pytest.approx(theirs.predict_proba(samples), abs=2e-4)


def test_wilson_equals_scipys():
    assert wilson(0.8, 50) == pytest.approx(tuple(binomtest(40, 50).proportion_ci(method="wilson")))


def test_borda_counts_rank_points_and_breaks_ties_by_mean_probability():
    def fuse(*rows):
        return borda([Prediction(np.argmax([row], axis=1), np.array([row])) for row in rows])

    # The class that everyone ranks second or first beats the one with most first places.
    fused = fuse([0.5, 0.4, 0.1], [0.5, 0.4, 0.1], [0.1, 0.5, 0.4], [0.1, 0.4, 0.5])
    assert fused.decisions[0] == 1
    assert fused.scores[0] == pytest.approx(np.array([4, 5, 3]) / 12, abs=1e-3)
    assert fuse([0.6, 0.4], [0.1, 0.9]).decisions[0] == 1


@pytest.mark.parametrize("classes", [2, 4])
def test_frozen_learners_equal_scikit_learns(classes):
    data = gaussian(120, 6, classes=classes)
    samples = data.values.T.astype(float)
    known, labels, new = samples[:80], data.outcome.labels[:80], samples[80:]
    forest = RandomForestClassifier(15, max_depth=5, max_features=0.5, random_state=1)
    ours = np.exp(fit_forest(known, labels, 15, 5, 0.5, 1).scores(new)) - 1e-3
    assert ours == pytest.approx(forest.fit(known, labels).predict_proba(new), abs=1e-9)
    agreement = fit_svm(known, labels, 2, 1).scores(new).argmax(axis=1) == (
        SVC(C=2, gamma=1 / 6).fit(known, labels).predict(new)
    )
    assert agreement.mean() >= (1 if classes == 2 else 0.95)  # libsvm breaks tied votes by order


@pytest.mark.parametrize("effect", [0, 1.5, 6])
def test_the_working_set_lasso_is_the_lasso_on_all_genes(effect):
    data = gaussian(100, 800, effect=effect)
    weights = lasso_weights(data.values, data.outcome, 0.06)
    whole = LogisticRegression(C=1 / 6, l1_ratio=1, solver="saga", tol=1e-6, max_iter=5000)
    assert weights == pytest.approx(
        whole.fit(data.values.T, data.outcome.labels).coef_[0], abs=0.02
    )


def test_calibration_recovers_a_known_slope():
    rng = np.random.default_rng(0)
    scores, offsets = rng.normal(size=(5000, 3)), np.log([0.6, 0.3, 0.1])
    labels = (0.5 * scores + offsets + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert fit_slope(scores, labels, offsets) == pytest.approx(0.5, abs=0.05)


def test_blockwise_correlations_equal_the_whole_matrix():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(1300, 3)) @ rng.normal(size=(3, 30))) + rng.normal(size=(1300, 30))
    whole = np.corrcoef(values) - np.eye(1300)
    found = count_correlations(values)
    assert np.array_equal(found.partners, (np.abs(whole) > 0.8).sum(axis=1))
    assert found.shares[-0.5] == pytest.approx((whole < -0.5).sum() / (1300 * 1299))


@pytest.mark.needs_r
def test_the_screen_equals_limma(tmp_path):
    data = gaussian(12, 400, classes=3)
    values = data.values.astype(float) * np.random.default_rng(0).lognormal(0, 0.5, (400, 1))
    np.savetxt(tmp_path / "values.txt", values)
    script = """x <- as.matrix(read.table("values.txt")); design <- model.matrix(~factor(0:11 %% 3))
    cat(limma::eBayes(limma::lmFit(x, design))$t[, 2])"""
    limma = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True)
    first_pair = next(moderated_t(values, data.outcome.labels))
    assert first_pair == pytest.approx(np.array(limma.split(), float), rel=1e-5)


def test_an_easy_class_does_not_crowd_the_others_out_of_the_pool():
    data = gaussian(150, 1000, planted=0, classes=3)
    data.values[:300] += 3 * (data.outcome.labels == 0)
    data.values[300:305] += 1.5 * (data.outcome.labels == 2)
    assert set(range(300, 305)) & set(Strengths(data).pool(20).tolist())
