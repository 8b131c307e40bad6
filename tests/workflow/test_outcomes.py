"""Several cohorts, survival and measured values, from the command line to new samples."""

import re
import subprocess

import numpy as np
import pytest
from pages import check_page
from ruamel.yaml import YAML
from running import TINY, genequorum, read, save_cohorts
from sklearn.metrics import r2_score, roc_auc_score
from sksurv.metrics import concordance_index_censored

from genequorum import load_model, load_results

SCORED = {"folds": TINY["folds"], "search": {"selectors": ["ga"], "evaluations": 100, "pool": 30}}
SCORED |= {key: TINY[key] for key in ("consensus", "verdict")}


def run(folder, study, *flags):
    YAML().dump(study, folder / "study.yaml")
    said = genequorum("run", "study.yaml", *flags, cwd=folder)
    return said, load_results(folder / "results"), next(folder.glob("results/models/*/*"))


def predict(folder, model, name, *flags):
    genequorum("predict", model, f"{name}.tsv", "--out", "calls.tsv", *flags, cwd=folder)
    return read(folder / "calls.tsv").merge(read(folder / f"{name}_samples.tsv"))


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    entries = save_cohorts(folder := tmp_path_factory.mktemp("several"))
    (folder / "code set.txt").write_text("\n".join([*(f"G{n}" for n in range(1, 100)), "NOPE"]))
    (folder / "rival.csv").write_text("gene,direction\nG0,up\nG1,down\n")
    study = {"cohort": {"label": "group"}, "cohorts": entries, "recipes": {"panel": TINY}}
    flags = ["--candidates", "code set.txt", "--signature", "rival.csv", "--covariate", "age"]
    return folder, *run(folder, study, *flags, "--covariate", "sex", "--adjust")


@pytest.mark.needs_browser
@pytest.mark.xdist_group("several")
def test_the_page_of_several_cohorts(several, browser):
    text = check_page(browser, several[2].folder)
    assert "Gene panels for “group” in seq, array and more" in text
    assert re.search(r"By cohort: AUC [.\d]+ to [.\d]+; balanced accuracy", text)
    added = several[2].added_value.iloc[0]
    assert f"{added['clinical']:.2f} for the covariates and {added['combined']:.2f} with" in text
    assert "Candidates were limited to the genes in code set.txt." in text
    assert "with whole cohorts left out" in text


@pytest.mark.xdist_group("several")
def test_several_cohorts_with_covariates_and_the_users_own_genes(several):
    tmp_path, said, results, model = several
    assert "genes.candidates: 'NOPE'" in said
    assert results.genes_not_found["gene"].tolist() == ["NOPE"]
    assert results.panels["gene"].str[1:].astype(int).between(1, 99).all()

    by_cohort = results.by_cohort.query("metric == 'auc'").pivot(
        index="cohort", columns="model", values="value"
    )
    for name, own in results.predictions.groupby("cohort"):
        assert by_cohort["panel"][name] == pytest.approx(
            roc_auc_score(own["truth"] == "case", own["score"]), abs=1e-5
        )
        assert own["sample"].iloc[0] == "S1"
    assert by_cohort["rival"].min() > 0.8
    assert results.added_value.set_index("metric")["gain"]["auc"] > 0.1
    figures = {path.stem for path in (tmp_path / "results/figures/recipes").rglob("*.pdf")}
    assert {"forest", "gene_forests"} <= figures

    alone = predict(tmp_path, model, "more", "--scale", "counts")
    both = predict(tmp_path, model, "more", "--scale", "counts", "--samples", "more_samples.tsv")
    aucs = [roc_auc_score(own["group"] == "case", own["p_case"]) for own in (alone, both)]
    assert 0.7 < aucs[0] < aucs[1]
    table, samples = (read(tmp_path / f"more{end}.tsv") for end in ("", "_samples"))
    in_python = load_model(model).predict(
        table.set_index("gene"), "counts", samples=samples.set_index("sample")
    )
    assert in_python["p_case"].tolist() == pytest.approx(both["p_case"].tolist())


@pytest.fixture(scope="module")
def survival(tmp_path_factory):
    entries = save_cohorts(folder := tmp_path_factory.mktemp("survival"), size=120)
    study = entries["seq"] | {
        "recipes": {"panel": SCORED},
        "validation": {"array": entries["array"]},
    }
    (folder / "sets.gmt").write_text(
        "".join(
            f"set {at}\t\t" + "\t".join(f"G{n}" for n in range(at, at + 12, 2)) + "\n"
            for at in (0, 50, 100)
        )
    )
    flags = ["--time", "days", "--event", "status", "--horizon", 100, "--horizon", 365]
    return folder, *run(folder, study, *flags, "--covariate", "age", "--gene-sets", "sets.gmt")


@pytest.mark.xdist_group("survival")
def test_a_survival_study_and_its_model_on_another_platform(survival):
    folder, said, results, model = survival
    (result,), held_out = results.comparisons, results.predictions.query("cohort == 'training'")
    folds = (own for _, own in held_out.groupby("fold"))
    each = [
        concordance_index_censored(own["event"] == 1, own["time"], own["score"])[0] for own in folds
    ]
    assert result.score("panel")["value"] == pytest.approx(np.mean(each), abs=1e-5)
    assert result.score("panel+clinical")["value"] > result.score("panel")["value"] > 0.7
    assert result.score("panel", "hazard_ratio_adjusted")["low"] > 1.5
    assert results.survival_curves.groupby("risk_group")["at_risk"].max().sum() == 120
    assert results.ranked_enrichment.query("significant")["pathway"].tolist() == ["set 0"]
    assert "held-out C-index" in said
    assert results.by_cohort.set_index(["cohort", "metric"])["value"]["array", "c_index"] > 0.7

    genequorum(
        "calibrate", model, "array.tsv", "--scale", "log2", "--out", "array.json", cwd=folder
    )
    calls = predict(folder, "array.json", "array")
    assert list(calls)[:5] == ["sample", "risk", "risk_group", "survival_100", "survival_365"]
    assert (
        concordance_index_censored(calls["status"] == "Dead", calls["days"], calls["risk"])[0] > 0.7
    )
    assert calls["survival_365"].mean() == pytest.approx((calls["days"] > 365).mean(), abs=0.12)
    assert 0.3 < (calls["risk_group"] == "high").mean() < 0.7


@pytest.mark.needs_browser
@pytest.mark.xdist_group("survival")
def test_the_page_of_a_survival_study(survival, browser):
    results = survival[2]
    text, (result,) = check_page(browser, results.folder), results.comparisons
    assert f"has the event first {result.score('panel')['value']:.0%} of the time" in text
    assert "External: array C-index" in text
    assert "Pathways: 1 enriched among all genes (first: set 0)" in text
    assert all(words in text for words in ("Kaplan-Meier curves", "Net benefit", "Discordance"))
    assert 0.5 < result.score("panel", "calibration_slope")["value"] < 2
    high = results.survival_curves.query("risk_group == 'high'")["at_risk"].max()
    assert (results.patients["prediction"] == "high").sum() == high


@pytest.mark.needs_r
@pytest.mark.xdist_group("survival")
def test_the_cards_r_function_gives_the_survival_of_predict(survival):
    folder, _, results, model = survival
    calls = predict(folder, model, "seq").iloc[0]
    code = re.search(r"genes <- .*", results.comparisons[0].card, re.DOTALL)[0]
    code += "\nt <- read.delim('seq.tsv'); p <- panel_predict(setNames(t$S1, t$gene))"
    code += "\ncat(p$risk, p$survival)"
    said = subprocess.check_output(["Rscript", "-"], input=code, text=True, cwd=folder)
    assert [*map(float, said.split())] == pytest.approx(
        calls[["risk", "survival_100", "survival_365"]].tolist(), abs=1e-5
    )


@pytest.fixture(scope="module")
def value(tmp_path_factory):
    entries = save_cohorts(folder := tmp_path_factory.mktemp("value"))
    external = {"more": entries.pop("more")}
    study = {"cohorts": entries, "validation": external, "recipes": {"panel": SCORED}}
    return folder, *run(folder, study, "--value", "dose")


@pytest.mark.needs_browser
@pytest.mark.xdist_group("value")
def test_the_page_of_a_value(value, browser):
    _, _, results, _ = value
    share = results.comparisons[0].score("panel", "r2")["value"]
    assert f"explains {share:.0%} of the variance in dose" in check_page(browser, results.folder)
    assert results.patients["error"].abs().is_monotonic_decreasing


@pytest.mark.xdist_group("value")
def test_a_value_across_two_cohorts_is_predicted_in_a_third(value):
    tmp_path, _, results, model = value
    (result,) = results.comparisons
    assert min(result.score("panel", name)["value"] for name in ("r2", "spearman")) > 0.6
    assert results.predictions["truth"].dtype == float
    assert (
        results.by_cohort.query("metric == 'r2' and model == 'panel'")
        .eval("low < value < high")
        .tolist()
        == [True] * 3
    )
    genequorum(
        "calibrate", model, "more.tsv", "--scale", "counts", "--out", "more.json", cwd=tmp_path
    )
    calls = predict(tmp_path, "more.json", "more")
    assert r2_score(calls["dose"], calls["prediction"]) > 0.7
    assert (tmp_path / "results/figures/recipes/panel/value/predicted.png").exists()


def test_several_cohorts_get_a_report_even_if_no_gene_has_enough_votes(tmp_path):
    study = {"cohorts": save_cohorts(tmp_path), "cohort": {"label": "group"}}
    study["recipes"] = {"panel": TINY | {"consensus": {"thresholds": [5]}}}
    run(tmp_path, study)
    assert "Signal, but no panel" in (tmp_path / "results" / "report.html").read_text()


def test_an_external_cohort_is_checked_first_scored_as_by_predict_and_never_stale(tmp_path):
    entries, recipe = save_cohorts(tmp_path), TINY | {"operating_point": {"sensitivity": 0.95}}
    study = entries["seq"] | {"cohort": {"label": "group", "covariates": ["age"]}}
    study |= {"recipes": {"panel": recipe}, "validation": {"more": entries["more"]}}
    counts = read(tmp_path / "more.tsv").set_index("gene")
    (counts - 99 * np.eye(*counts.shape, dtype=int)).to_csv(tmp_path / "more.tsv", sep="\t")
    YAML().dump(study, tmp_path / "study.yaml")
    assert "Cohort 'more'" in genequorum("check", tmp_path / "study.yaml", fails=True)

    counts = counts.astype(object)
    counts.iloc[:8, :2] = np.where(np.eye(8, 2), "ND", counts.iloc[:8, :2])
    counts.to_csv(tmp_path / "more.tsv", sep="\t")
    _, results, model = run(tmp_path, study)
    external = results.predictions.query("cohort == 'more'")
    calls = predict(tmp_path, model, "more", "--uncalibrated")
    assert list(external["p_case"]) == pytest.approx(list(calls["p_case"]), abs=1e-4)
    assert any(load_model(model).combined.cutoffs)

    swapped = {"label": "group", "classes": {"control": "case", "case": "control"}}
    entries["more"]["cohort"] = swapped
    again = run(tmp_path, study)[1].predictions.query("cohort == 'more'")
    assert (again["truth"] != external["truth"]).all()
