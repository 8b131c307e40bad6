from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_truth import folds_of, gaussian, samples_of

from genequorum.cohort.read import read_cohort
from genequorum.evaluate.methods import RAW
from genequorum.evaluate.predictions import Predictions
from genequorum.inference.confounders import confounder_table, strata_of
from genequorum.inference.outlying_batches import outlying_batches
from genequorum.inference.permutation import Shuffler, permutation_test
from genequorum.inference.stability import nogueira, substitutes
from genequorum.inference.verdicts import differ_alone, holm
from genequorum.normalise.run import normalise
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.remote import Services


@given(st.integers(0, 10_000))
def test_labels_move_by_patient_within_pairs_and_within_batches(seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(20), 2)
    labels = np.concatenate([np.tile([0, 1], 6), np.repeat(rng.permutation(14) % 2, 2)])
    batches = np.repeat(rng.integers(0, 3, 20), 2)
    drawn = labels[
        Shuffler(samples_of(np.zeros((1, 40)), labels, groups), batches).draw(rng)
    ].reshape(20, 2)
    assert (drawn[:6].sum(axis=1) == 1).all()
    assert (drawn[6:, 0] == drawn[6:, 1]).all()
    assert np.array_equal(np.bincount(batches, drawn.ravel()), np.bincount(batches, labels))


def test_null_p_values_are_uniform_with_repeated_patients_and_a_batch_effect():
    p_values = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        data = gaussian(24, 200, planted=0, seed=seed)
        batches = np.where(np.arange(24) < 18, data.outcome.labels, 1 - data.outcome.labels)
        twice = np.repeat(np.arange(24), 2)
        values = (data.values + rng.normal(size=(200, 1)) * batches)[:, twice]
        values += 0.3 * rng.normal(size=values.shape)
        data = replace(data.take(twice), values=values.astype(np.float32))
        p_values.append(permutation_test(data, batches[twice], 39, seed).p_value)
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("classes", [2, 4])
def test_planted_genes_are_signal_unless_the_batch_is_the_class(classes):
    data = gaussian(100, 500, classes=classes)
    found = permutation_test(data, np.zeros(100, int), 199, 0)
    assert (found.p_value, found.testable) == (1 / 200, True)
    found = permutation_test(data, data.outcome.labels, 199, 0)
    assert (found.p_value, found.testable) == (1, False)


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.5])) == pytest.approx([0.04, 0.09, 0.09, 0.5])


def test_stability_is_one_for_equal_sets_and_zero_for_random_ones():
    rng = np.random.default_rng(0)
    assert nogueira([np.arange(5)] * 4, 100) == 1
    assert nogueira([rng.permutation(100)[:20] for _ in range(200)], 100) == pytest.approx(
        0, abs=0.01
    )
    # For two sets of one size it is Kuncheva's index: (overlap - k^2/n) / (k - k^2/n).
    assert nogueira([np.arange(10), np.arange(4, 14)], 100) == pytest.approx((6 - 1) / (10 - 1))


def test_a_gene_gets_its_substitute():
    values = gaussian(400, 20).values
    values[7] = -values[0] + 0.05 * values[7]
    symbols = np.array([f"G{n}" for n in range(20)])
    assert substitutes(values, np.array([0, 10]), symbols) == ["G7 (-1.00)", ""]


def test_a_named_gene_must_differ_by_itself():
    assert differ_alone(gaussian(60, 6, planted=2)).tolist() == [True] * 2 + [False] * 4


def test_gaps_are_signal_only_where_they_follow_the_classes():
    def p_value(missing):
        data = gaussian(40, 300, planted=0)
        data.values[:10, missing] = np.nan
        return permutation_test(data, data.cohorts, 99, 0).p_value

    assert p_value(np.arange(40) % 2 == 0) == 0.01
    assert p_value(np.arange(40) < 20) > 0.05


@pytest.mark.parametrize(
    ("agreement", "panel_sees", "status", "leads"),
    [
        (0.8, "batch", "confounded", True),
        (0.8, "class", "clear", False),
        (0.5, "batch", "clear", False),
        (1.0, "class", "untestable", True),
    ],
)
def test_a_confounder_leads_only_if_it_explains_the_panel(agreement, panel_sees, status, leads):
    rng, data = np.random.default_rng(0), gaussian(300, 5)
    batch = np.where(rng.random(300) < agreement, data.outcome.labels, 1 - data.outcome.labels)
    seen = {"batch": batch, "class": data.outcome.labels}[panel_sees]
    scores = (3 * np.eye(2)[seen] + rng.normal(size=(300, 2)))[None, None]
    known = (np.array([5]), data.origins, data.groups, folds_of(data), data.outcome)
    predictions = Predictions([RAW], scores, scores.argmax(axis=-1), *known)
    row = confounder_table(predictions, {"batch": batch}).iloc[0]
    assert (row["status"], row["leads"]) == (status, leads)


def test_measurements_are_cut_into_thirds_and_blanks_are_no_stratum():
    ages = pd.Series([*map(str, range(30)), "NA", ""])
    assert strata_of(ages, nominal=False).tolist() == [0] * 10 + [1] * 10 + [2] * 10 + [-1, -1]


@pytest.fixture(scope="module")
def luad(shared):
    folder = shared / "tcga_luad"
    source = Source(expression=folder / "counts.tsv.gz", samples=folder / "samples.tsv")
    cohort = read_cohort(source, CohortSettings(label="group"), Services())
    return normalise(cohort, NormaliseSettings()).matrix, cohort.samples


@pytest.mark.xdist_group("luad")
def test_luad_stage_has_signal_until_its_labels_are_shuffled(luad):
    matrix, samples = luad
    used = samples["class"].isin(["Stage I", "Stage III-IV"]) & (samples["replicate"] == "")
    labels = (samples["class"][used] == "Stage I").to_numpy(int)
    data = samples_of(matrix[:, used], labels)
    assert permutation_test(data, 0 * labels, 199, 0).p_value <= 0.01
    shuffled = samples_of(data.values, np.random.default_rng(0).permutation(labels))
    assert permutation_test(shuffled, 0 * labels, 199, 0).p_value > 0.05


@pytest.mark.xdist_group("luad")
def test_the_two_odd_plates_of_luad_are_found_without_labels(luad):
    found = outlying_batches(*luad)
    assert found["name"].tolist()[:2] == ["A277", "A278"]
    assert set(found["classes"][2:]) <= {"Healthy"}
