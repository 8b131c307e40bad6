import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from known_truth import gaussian
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from genequorum import PanelClassifier, PanelRegressor, SearchSelector
from genequorum.cohort.read import read_cohort
from genequorum.normalise.run import normalise
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.remote import Services

QUICK = {"selectors": ("ga", "de"), "fitness": ("nb", "knn"), "evaluations": 60}


@parametrize_with_checks(
    [PanelClassifier(**QUICK), SearchSelector(**QUICK), PanelRegressor(**QUICK | {"fitness": None})]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.fixture
def frame():
    data = gaussian(100, 1000, planted=10, effect=1.2)
    table = pd.DataFrame(data.values.T, columns=[f"G{n}" for n in range(1000)])
    return table, np.array(["control", "case"])[data.outcome.labels]


def test_the_defaults_recover_planted_genes_by_name_on_any_number_of_cores(frame):
    one, two = (PanelClassifier(n_jobs=n, random_state=0).fit(*frame) for n in (1, 2))
    assert len({f"G{n}" for n in range(10)} & set(one.get_feature_names_out())) >= 9
    assert np.array_equal(one.predict_proba(frame[0]), two.predict_proba(frame[0]))


def test_groups_reach_the_selector_through_a_pipeline(frame):
    groups = np.arange(100) // 4
    with sklearn.config_context(enable_metadata_routing=True):
        selector = SearchSelector(8, **QUICK, random_state=0).set_fit_request(groups=True)
        pipeline = make_pipeline(selector, LogisticRegression())
        found = cross_validate(pipeline, *frame, cv=GroupKFold(3), params={"groups": groups})
    assert found["test_score"].mean() > 0.75


def test_any_classifier_can_be_the_fitness(frame):
    selector = SearchSelector(3, selectors="ga", fitness=RidgeClassifier(), evaluations=15, pool=8)
    assert selector.fit(*frame).panel_.max() < 10


def test_importing_the_package_loads_no_heavy_library():
    code = "import genequorum, sys; print({'numpy', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.needs_shared
def test_rps4y1_is_found_for_sex(shared):
    stem = shared / "benchmarks" / "pickrell_montgomery"
    source = Source(expression=f"{stem}.counts.tsv.gz", samples=f"{stem}.samples.tsv")
    cohort = read_cohort(source, CohortSettings(label="gender"), Services())
    normalised = normalise(cohort, NormaliseSettings())
    selector = SearchSelector(random_state=0).fit(normalised.matrix.T, cohort.samples["class"])
    assert "ENSG00000129824" in normalised.genes["gene"].iloc[selector.panel_[:3]].tolist()


def test_a_survival_array_is_not_taken_for_classes(frame):
    survival = np.array([(n % 2, n % 30) for n in range(100)], [("event", bool), ("time", float)])
    with pytest.raises(ValueError, match="event, time"):
        PanelClassifier(**QUICK).fit(frame[0], survival)


@pytest.mark.parametrize("unit", [0.1, 0.001])
def test_strong_features_are_found_whatever_their_units(unit):
    data = gaussian(120, 1000, planted=5, effect=2)
    table, labels = data.values.T * np.where(np.arange(1000) < 5, unit, 1), data.outcome.labels
    model = PanelClassifier(5, **QUICK, random_state=0).fit(table[:60], labels[:60])
    assert set(model.panel_) == set(range(5))
    assert model.score(table[60:], labels[60:]) > 0.9
