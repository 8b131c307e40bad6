import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genequorum.cohort.build import build_cohort, check_columns
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.labels import match_class
from genequorum.cohort.order import default_order
from genequorum.errors import InputError
from genequorum.source.dataset import Dataset
from genequorum.study.data import CohortSettings


def dataset(group, ids=None, **columns):
    ids = ids or [f"s{n}" for n in range(len(group))]
    values = pd.DataFrame(np.arange(200.0, 200 + 3 * len(ids)).reshape(3, -1), list("ABC"), ids)
    samples = pd.DataFrame({"group": list(group)} | {k: list(v) for k, v in columns.items()}, ids)
    return Dataset(values, samples, pd.DataFrame({"symbol": "", "gene_type": ""}, values.index))


def build(data, **settings):
    return build_cohort(data, CohortSettings(**{"label": "group"} | settings))


def reasons(cohort):
    return dict(cohort.dropped.to_numpy())


def test_spellings_merge_and_missing_labels_are_listed():
    labels = ["Stage I", "stage  i", "Stage I", "None", "None", "none", "NA", "", "?"]
    cohort = build(dataset(labels))
    assert cohort.classes == ["None", "Stage I"]
    assert list(cohort.samples["class"]) == ["Stage I"] * 3 + ["None"] * 3
    assert list(reasons(cohort)) == ["s6", "s7", "s8"]


def test_na_is_a_class_when_asked_for_or_when_it_is_the_only_other_label():
    assert build(dataset(["NA", "EU"] * 3)).classes == ["EU", "NA"]
    three = dataset(["NA", "EU", "AS"] * 3)
    assert build(three).classes == ["AS", "EU"]
    assert build(three, classes=["NA", "AS"]).classes == ["NA", "AS"]


@pytest.mark.parametrize(
    "order",
    [
        ["Normal", "Adenoma", "Carcinoma"],
        ["non-tumor", "HCC"],
        ["untreated", "treated"],
        ["NO", "MAYBE", "YES"],
        ["0", "1", "2", "10"],
        ["Low", "Medium", "High"],
        ["Healthy", "Stage I", "Stage II", "Stage III-IV"],
        ["Abnormal", "Nodule"],
        ["Normal", "Non-small cell lung cancer"],
        ["Lean", "Non-alcoholic fatty liver"],
        ["Healthy", "Non-Hodgkin"],
        ["Normal", "IDH wild type", "IDH mutant"],
        ["non-muscle-invasive", "muscle-invasive"],
        ["Nonresponder", "Complete response"],
        ["tumour, no relapse", "tumour, relapse"],
        ["inactive", "active"],
        ["latent", "active"],
        ["Luminal", "Triple negative"],
        ["ER-", "ER+"],
        ["HER2−", "HER2+"],
        ["HPV negative", "HPV+"],
        ["-", "+/-", "+", "++"],
        ["Trp53+/+", "Trp53+/-", "Trp53-/-"],
        ["-1", "1"],
        ["-2", "-1", "0", "0.25", "0.5"],
        ["pre", "on", "post"],
        ["Pre-treatment", "Post-treatment"],
        ["premenopausal", "postmenopausal"],
        ["before", "after"],
        ["Normotensive", "Pre-eclampsia"],
    ],
)
def test_default_order(order):
    assert default_order(order[::-1]) == order


def test_a_dash_is_a_class_only_among_scores():
    assert build(dataset(["++", "-", "+", ""] * 3)).classes == ["-", "+", "++"]
    assert build(dataset(["a", "-", "b"] * 3)).classes == ["a", "b"]


def test_case_tells_genotypes_apart():
    data = dataset(["AA", "Aa", "aa"] * 3)
    assert build(data).classes == ["AA", "Aa", "aa"]
    assert list(build(data, classes=["aa", "AA"]).samples["class"]) == ["AA", "aa"] * 3
    assert list(build(data, keep={"group": ["AA", "aa"]}).samples["class"]) == ["AA", "aa"] * 3
    merged = build(data, classes={"carrier": ["Aa", "aa"], "other": ["AA"]})
    assert list(merged.samples["class"]) == ["other", "carrier", "carrier"] * 3
    assert match_class("aa", ["AA", "Aa", "aa"]) == "aa"
    with pytest.raises(InputError, match="no class 'aa'"):
        match_class("aa", ["AA", "Aa"])
    assert build(dataset(["AA", "AA", "aa", "EA", "EA", "Ea"])).classes == ["AA", "EA"]
    assert build(dataset(["II", "II", "Ii", "I", "I", "i"])).classes == ["I", "II"]


def tumours_and_normals(ids):
    tissue = ["Primary Tumor"] * 8 + ["Solid Tissue Normal"] * 4
    stage = ["IA", "IIIB"] * 4 + ["IA", "IIIB", "IIIB", "IV"]
    merged = [*stage[:8], *["Healthy"] * 4]
    return dataset(stage, ids, sample_type=tissue, merged=merged, sex="mf" * 6, grade="12" * 6)


BARCODES = [f"TCGA-ZZ-000{n % 8}-{'01' if n < 8 else '11'}" for n in range(12)]


@pytest.mark.parametrize("ids", [BARCODES, [f"GSM{n}" for n in range(12)]])
def test_normal_tissue_never_takes_the_tumours_label(ids):
    data = tumours_and_normals(ids)
    for label in ("group", "grade"):
        cohort = build(data, label=label)
        assert set(cohort.samples.index) == set(ids[:8])
        assert all("normal tissue" in reasons(cohort)[name] for name in ids[8:])
    for label in ("sample_type", "merged", "sex"):
        assert len(build(data, label=label).samples) == 12


def test_a_barcode_alone_marks_normal_tissue():
    data = dataset(["mutant", "other"] * 6, BARCODES)
    assert set(build(data).samples.index) == set(BARCODES[:8])


@pytest.mark.parametrize("form", ["counts", "CPM", "log-CPM", "gaps"])
def test_failed_libraries_are_left_out(form):
    rng, data = np.random.default_rng(0), dataset("ab" * 6)
    depths = np.array([1e-4, 0.2] + [1] * 10)
    counts = rng.poisson(rng.lognormal(5, 1.5, (300, 1)) * depths).astype(float)
    cpm = counts / counts.sum(axis=0) * 1e6
    forms = {"counts": counts, "CPM": cpm, "log-CPM": np.log2(cpm + 0.5)}
    values = pd.DataFrame(forms.get(form, np.where(cpm, cpm, np.nan)), columns=data.samples.index)
    cohort = build(Dataset(values, data.samples, pd.DataFrame(index=values.index)))
    assert list(reasons(cohort)) == ["s0"]
    assert "failed" in reasons(cohort)["s0"]


def test_keep_merge_and_order():
    data = dataset(["IA", "ib", "II", "IV"] * 4, tissue=["lung"] * 12 + ["liver"] * 4)
    classes = {"late": ["II", "III"], "early": ["ia", "IB"]}
    cohort = build(data, classes=classes, keep={"Tissue": "LUNG"})
    assert cohort.classes == ["late", "early"]
    assert cohort.samples["class"].value_counts().to_dict() == {"early": 6, "late": 3}
    assert "not among the chosen" in reasons(cohort)["s3"]
    assert "'liver'" in reasons(cohort)["s12"]
    assert any("'III'" in note for note in cohort.notes)


def test_plain_columns_are_used_and_a_blank_patient_is_its_own():
    data = dataset(
        "ababab",
        Donor_ID=["p1", "P1", "", "NA", "s2", "p9"],
        batch="112233",
        Gender=["M", "m", "Female", "", "1", "f"],
    )
    samples = build(data).samples
    assert list(samples["patient"]) == ["P1", "P1", "sample s2", "s3", "s2", "p9"]
    assert list(samples["batch"]) == list("112233")
    assert list(samples["sex"]) == ["male", "male", "female", "", "", "female"]


def test_patient_pattern_and_series_as_batch():
    titles = [f"Liver 03-21{n}{side}" for n in range(3) for side in "AB"]
    data = dataset("ababab", title=titles, series=["GSE1"] * 4 + ["GSE2"] * 2)
    samples = build(data, patient="title", patient_pattern=r"(\d+-\d+)[AB]").samples
    assert list(samples["patient"]) == [f"03-21{n}" for n in (0, 0, 1, 1, 2, 2)]
    assert list(samples["batch"]) == list(data.samples["series"])


def test_repeated_sample_ids_are_one_patient():
    cohort = build(dataset("aabb" * 3, id=[str(n // 2) for n in range(12)]))
    assert cohort.samples["patient"].nunique() == 6


def test_tcga_keeps_the_earliest_frozen_aliquot():
    ids = [f"TCGA-44-000{n}-{tissue}A-01R-1758-07" for n in range(3) for tissue in ("01", "11")]
    extra = ["TCGA-44-0000-01A-01R-A278-07", "TCGA-44-0000-01B-01R-0946-07"]
    data = dataset("tntntntt", ids + extra, is_ffpe=["False"] * 7 + ["True"])
    samples = build(data).samples
    assert set(samples.index[samples["replicate"] == ""]) == set(ids)
    assert "later" in samples["replicate"][extra[0]]
    assert "FFPE" in samples["replicate"][extra[1]]
    assert list(samples.loc[extra[0], ["patient", "site", "plate"]]) == [
        "TCGA-44-0000",
        "44",
        "A278",
    ]


def test_small_classes_and_empty_samples_are_left_out():
    data = dataset("aaaabbbccc", patient="0123456778")
    data.values["s0"] = 0.0
    cohort = build(data)
    assert cohort.classes == ["a", "b"]
    assert "zero" in reasons(cohort)["s0"]
    assert "2 of the 3 patients" in reasons(cohort)["s9"]
    np.testing.assert_array_equal(cohort.values, data.values[cohort.samples.index])


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (dataset("ababab"), {"label": "grup"}, "Did you mean 'group'"),
        (dataset(["tumour", "b"] * 3), {"classes": ["tumor", "b"]}, "Did you mean 'tumour'"),
        (dataset("ababab"), {"classes": {"x": ["a"], "y": ["a", "b"]}}, "in both"),
        (dataset("ababab"), {"keep": {"group": ["c"]}}, "`keep` asks for 'c'"),
        (dataset("ababab"), {"patient_pattern": "(z)"}, "matches none"),
        (dataset("ababab", patient="pppppp"), {}, "Every sample comes from one patient"),
        (dataset("aaaabb"), {}, "'a' has 4, 'b' has 2"),
        (dataset([str(age) for age in range(30)]), {}, "30 different numbers.*--value"),
    ],
)
def test_messages(data, settings, message):
    with pytest.raises(InputError, match=message):
        build(data, **settings)


def test_evaluation_settings_are_checked_apart():
    cohort = build(dataset("ababab", age="123456"), covariates=["agee"], positive="z")
    check_columns(cohort, CohortSettings(label="group", covariates=["AGE"], positive=" B"))
    for wrong in ({"confounders": ["agee"]}, {"covariates": ["group"]}, {"positive": "z"}):
        with pytest.raises(InputError):
            check_columns(cohort, CohortSettings(label="group", **wrong))
    assert match_class("stage  i", ["Stage II", "Stage I"]) == "Stage I"


@given(st.permutations(range(8)))
def test_order_of_rows_and_columns_changes_nothing(order):
    data = dataset("aAaAbBbb", patient="pPqrstuv")
    shuffled = Dataset(data.values.iloc[:, order[::-1]], data.samples.iloc[order], data.genes)
    expected, cohort = build(data), build(shuffled)
    assert cohort.classes == expected.classes
    pd.testing.assert_frame_equal(cohort.samples, expected.samples)
    np.testing.assert_array_equal(cohort.values, expected.values)


def test_save_and_load(tmp_path):
    cohort = build(dataset("ababab?"))
    cohort.save(tmp_path)
    loaded = Cohort.load(tmp_path)
    np.testing.assert_array_equal(loaded.values, cohort.values)
    for name in ("genes", "samples", "columns", "dropped"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(cohort, name))
    assert (loaded.classes, loaded.notes) == (cohort.classes, cohort.notes)
