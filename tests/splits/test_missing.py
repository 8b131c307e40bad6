import numpy as np
import pytest
from known_truth import gaussian, samples_of
from sklearn.impute import SimpleImputer

from genequorum.search.screen import Strengths


@pytest.mark.parametrize(("method", "strategy"), [("median", "median"), ("mode", "most_frequent")])
def test_gaps_that_say_nothing_are_filled_as_scikit_learn_fills_them(method, strategy):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 4, (6, 40)).astype(float)
    values[rng.random(values.shape) < 0.2] = np.nan
    training, test = samples_of(values, np.arange(40) % 2).hold_out(np.arange(40) < 10, method)
    theirs = SimpleImputer(strategy=strategy).fit(values[:, 10:].T).transform(values.T).T
    assert np.array_equal(np.hstack([training.complete(test.values), training.values]), theirs)


@pytest.mark.parametrize("method", ["median", "mode", "knn"])
@pytest.mark.parametrize("classes", [2, 8])
def test_a_gene_that_one_class_lacks_is_low_there_and_leads_the_screen(method, classes):
    data = gaussian(80, 200, planted=0, classes=classes)
    lacking = data.outcome.labels == 1
    data.values[:3, lacking] = np.nan
    training = data.filled(method)
    assert (training.values[:3, lacking].max(axis=1) < np.nanmin(data.values[:3], axis=1)).all()
    assert np.array_equal(training.complete(data.values)[:3], training.values[:3])
    assert Strengths(training).strengths[:3].min() > 0.5


def test_a_gene_that_is_mostly_missing_at_random_ranks_last():
    data = gaussian(100, 50, planted=1, effect=5)
    data.values[0, 20:] = np.nan
    assert Strengths(data.filled("median")).pool(None)[-1] == 0
