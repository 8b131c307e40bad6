"""The flow of samples, the patients' characteristics, and each patient's held-out result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genequorum.cohort.read import read_cohort
from genequorum.results.characteristics import characteristics
from genequorum.results.cohort import kind_of, sample_flow
from genequorum.results.patients import patient_table
from genequorum.results.scores import whole
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services


def test_the_flow_and_the_characteristics_of_luad(shared, tmp_path):
    table = pd.read_csv(shared / "tcga_luad/samples.tsv", sep="\t", index_col=0)
    values = np.random.default_rng(0).normal(8, 1, (20, len(table)))
    genes = pd.Index([f"G{number}" for number in range(20)], name="gene")
    pd.DataFrame(values, genes, table.index).to_csv(tmp_path / "values.tsv", sep="\t")
    source = Source(expression=tmp_path / "values.tsv", samples=shared / "tcga_luad/samples.tsv")
    cohort = read_cohort(source, CohortSettings(label="group"), Services())
    used = cohort.samples.index[cohort.samples["replicate"] == ""]
    members = pd.concat(
        pd.DataFrame({"recipe": recipe, "external": "", "sample": own})
        for recipe, own in (("panel", used), ("published", cohort.samples.index))
    )
    flow = sample_flow({"": cohort}, members, ["panel"]).groupby("recipe")["samples"].agg(list)
    assert flow["panel"] == [592, 8, 11, 9, 564, 59, 274, 121, 110]
    assert flow["published"] == [592, 8, 584, 59, 292, 123, 110]

    found = characteristics(cohort, used, ["pack_years"], ["group"])
    found = found[found["class"] == "Stage I"].set_index(["characteristic", "level"])
    own = table.loc[used].query("group == 'Stage I'")
    assert found["patients"]["Patients", ""] == len(own)
    assert found["patients"]["sex", "female"] == (own["sex"] == "female").sum()
    assert found["patients"]["pack_years", "(missing)"] == own["pack_years"].isna().sum()
    assert found["q3"]["age", ""] == own["age"].quantile(0.75)


def test_reasons_are_grouped_without_what_is_one_samples_own():
    assert kind_of("site is 'a: b', which is not kept") == "site is not kept"
    assert kind_of("failed library: 12 reads, against 9,000") == "failed library"


@given(st.lists(st.lists(st.integers(0, 3), min_size=7, max_size=7), min_size=1, max_size=10))
def test_confusion_counts_are_whole_and_add_up(repeats):
    mean = np.eye(4)[repeats].sum(axis=1).mean(axis=0, keepdims=True)
    assert whole(mean).sum() == 7
    assert np.abs(whole(mean) - mean).max() < 1


def test_the_consistently_misclassified_come_first():
    names = {"cohort": "training", "sample": list("wxyz"), "patient": list("wxyz"), "truth": "a"}
    repeats = [
        pd.DataFrame(names | {"prediction": list(calls), "score": 0.0, "p_a": [0.9, 0.1, 0.4, 0.3]})
        for calls in ("abbb", "aabb", "aabb")
    ]
    table = patient_table(repeats, "classes")
    assert table["sample"].tolist() == list("zyxw")
    assert table["prediction"].tolist() == list("bbaa")
    assert table["times_wrong"].tolist() == [3, 3, 1, 0]


def test_an_early_death_at_a_low_risk_is_discordant_but_early_censoring_is_not():
    table = pd.DataFrame({"time": [1, 2, 5, 9], "event": [0, 1, 1, 0], "score": [-2, -3, 0, -1]})
    table = table.assign(cohort="c", sample=list("wxyz"), patient="", truth="", prediction="low")
    found = patient_table([table], "survival").set_index("sample")["discordance"]
    assert found["x"] > found["w"] == pytest.approx(0)
