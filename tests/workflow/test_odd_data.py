"""Odd but real cohorts. Each works, or gets a clear message."""

import numpy as np
import pandas as pd
import pytest
from running import TINY, genequorum, read, write_study

from genequorum import load_model


def save(folder, labels, genes=300, effect=6, **columns):
    rng, labels = np.random.default_rng(0), np.asarray(labels)
    means = np.full((genes, len(labels)), 200.0)
    means[labels, np.arange(len(labels))] *= effect
    ids = [f"s{number}" for number in range(len(labels))]
    counts = pd.DataFrame(rng.poisson(means * rng.lognormal(0, 0.3, means.shape)), columns=ids)
    counts.index = [f"G{number}" for number in range(genes)]
    samples = pd.DataFrame({"sample": ids, "group": [f"c{label}" for label in labels], **columns})
    samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    return counts


def run(folder, counts, **changes):
    counts.to_csv(folder / "counts.tsv", sep="\t")
    said = genequorum("run", write_study(folder, comparisons="all", **changes))
    metrics = read(folder / "results" / "metrics.tsv")
    return said, metrics.query(
        "model == 'panel' and estimate == 'held_out' and metric == 'auc'"
    ).iloc[0]


def test_fifty_to_one_with_five_in_a_class_constant_genes_and_an_empty_sample(tmp_path):
    counts = save(tmp_path, [0] * 251 + [1] * 5)
    counts.iloc[10:20], counts.iloc[20:30], counts["s0"] = 0, 7, 0
    said, auc = run(
        tmp_path, counts, recipes={"panel": TINY | {"folds": {"count": 10, "repeats": 1}}}
    )
    assert "Dropped 1 (all of its values are zero): s0" in said
    assert auc["value"] > 0.95


def test_ten_classes_with_fewer_genes_than_the_panel_size(tmp_path):
    counts = save(tmp_path, np.arange(60) % 10, genes=12)
    _, auc = run(tmp_path, counts, recipes={"panel": TINY | {"consensus": {"size": 20}}})
    assert auc["value"] > 0.95
    assert len(read(tmp_path / "results" / "panels.tsv")) == 12


def test_three_noise_samples_a_class_are_too_few_to_tell(tmp_path):
    counts = save(tmp_path, [0, 1] * 3, effect=1)
    said, _ = run(tmp_path, counts, recipes={"panel": {"search": {"selectors": ["ga"]}}})
    out = tmp_path / "results"
    assert "no_signal" in said
    assert "too small to tell" in read(out / "verdicts.tsv")["sentence"][0]
    assert set(read(out / "panels.tsv")["support"]) == {"unsupported"}
    model = out / "models" / "panel" / "c0_vs_c1.json"
    said = genequorum("predict", model, tmp_path / "counts.tsv", "--out", tmp_path / "calls.tsv")
    assert "verdict is no_signal" in said


@pytest.mark.parametrize("command", ["check", "run"])
def test_one_patient_is_refused(tmp_path, command):
    save(tmp_path, [0, 1] * 10, patient="P1").to_csv(tmp_path / "counts.tsv", sep="\t")
    said = genequorum(command, write_study(tmp_path, comparisons="all"), fails=True)
    assert "Every sample comes from one patient" in said


def test_the_methods_name_the_folds_that_were_drawn(tmp_path):
    counts = save(tmp_path, [0, 1] * 12, batch=["x"] * 12 + ["y"] * 12)
    run(tmp_path, counts, recipes={"panel": TINY | {"folds": {"by": "batch", "repeats": 1}}})
    assert "1 × 2-fold cross-validation" in (tmp_path / "results" / "report.html").read_text()


def test_proteins_that_only_cases_have_make_the_panel_and_classify_new_samples(tmp_path):
    values = np.log2(save(tmp_path, [0, 1] * 30, effect=1)) + 16
    values.iloc[:6, ::2] = np.nan
    said, auc = run(tmp_path, values.iloc[:, :40])
    assert auc["value"] == 1
    assert "no_signal" not in said
    assert set(read(tmp_path / "results" / "panels.tsv")["gene"]) >= set(values.index[:6])
    model = load_model(tmp_path / "results" / "models" / "panel" / "c0_vs_c1.json")
    assert model.predict(values.iloc[:, 40:])["prediction"].tolist() == ["c0", "c1"] * 10


def test_the_roc_figure_of_three_classes_shows_what_the_genes_add(tmp_path):
    counts = save(tmp_path, [0, 1, 2] * 12, effect=2, age=np.arange(40, 76))
    run(tmp_path, counts, cohort={"label": "group", "covariates": ["age"]})
    drawn = read(tmp_path / "results/figures/recipes/panel/all_classes/roc.tsv")
    assert set(drawn["model"]) == {"panel", "panel+clinical", "clinical"}
