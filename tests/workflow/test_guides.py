"""The tutorial and the guides, run from their Markdown as a reader would run them."""

import os
import re
from contextlib import chdir

import pandas as pd
import pytest
from running import BIN, ROOT, call, genequorum, read

from genequorum import load_model, load_results

pytestmark = pytest.mark.xdist_group("guides")
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MODEL = "my_results/models/panel/early_vs_late.json"
GUIDES = {
    "qpcr": ("assay.md", "Guide: from counts to a qPCR assay"),
    "notebook": ("python.md", "Guide: results in a notebook"),
    "r": ("python.md", "Guide: results in R"),
    "estimators": ("python.md", "Guide: fit and cross-validate a panel"),
    "cohorts": ("several-cohorts.md", "Guide: train on three cohorts"),
    "survival": ("survival.md", "Guide: a panel for overall survival"),
}


def blocks_of(guide):
    """The language and the code of each block between the guide's heading and the next one."""
    page, heading = GUIDES[guide]
    text = (ROOT / "docs" / page).read_text("utf-8").split(f"# {heading}\n")[1]
    return BLOCK.findall(re.split(r"^##+ ", text, flags=re.MULTILINE)[0])


def shell(script, folder):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return call("bash", "-ec", script, cwd=folder, env=os.environ | {"PATH": path})


def follow(guide, folder):
    """The variables that the guide's Python leaves. A study file is named in its first line."""
    variables = {}
    for language, code in blocks_of(guide):
        if language == "yaml":
            (folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
        elif language == "sh":
            shell(code, folder)
        else:
            assert language == "python"
            with chdir(folder):
                exec(code, variables)
    return variables


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder that the tutorial ends in, and what it printed."""
    folder = tmp_path_factory.mktemp("guides")
    blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text("utf-8"))
    return folder / "example", shell("".join(code for _, code in blocks), folder)


@pytest.fixture
def example(tutorial):
    return tutorial[0]


def test_every_guide_is_run_here():
    found = {
        (page.name, heading)
        for page in (ROOT / "docs").glob("*.md")
        for heading in re.findall(r"^#+ (Guide:.*)", page.read_text("utf-8"), re.MULTILINE)
    }
    assert found == set(GUIDES.values())


def test_the_tutorial_classifies_new_patients(tutorial):
    example, said = tutorial
    assert "Positive class: Late" in said
    assert len(load_results(example / "my_results").panels) == 10
    calls, truth = read(example / "predictions.tsv"), read(example / "new_samples.tsv")
    assert (calls["prediction"] == truth["group"]).mean() >= 0.8
    assert "Report:" in genequorum("run", "my_results/study.yaml", cwd=example)


def test_the_example_data_is_never_written_over_a_folder(example):
    said = call(BIN / "python", "-m", "genequorum.simulate", example, fails=True)
    assert "exists already" in said


def test_the_qpcr_guide_bridges_a_model_that_refuses_the_ct_values_at_first(example):
    confusion = follow("qpcr", example)["confusion"]
    assert confusion.to_numpy().sum() == 24
    assert confusion.to_numpy().trace() >= 20
    refused = ("predict", MODEL, "qpcr_ct.tsv", "--out", "refused.tsv", "--scale", "ct")
    assert "genequorum calibrate" in genequorum(*refused, cwd=example, fails=True)


def test_the_notebook_guide_gives_the_commands_predictions(example):
    left = follow("notebook", example)
    assert left["aucs"]["value"]["panel"] > 0.9 > left["aucs"]["value"]["random_panel"]
    assert 0 < left["wrong"].mean() < 0.2
    pd.testing.assert_frame_equal(left["calls"], read(example / "predictions.tsv"))


@pytest.mark.needs_r
def test_the_r_guide_gives_the_commands_predictions(example):
    script = "".join(code for _, code in blocks_of("r"))
    (example / "guide.R").write_text(script + 'writeLines(calls, "r_calls.txt")\n')
    said = call("Rscript", "guide.R", cwd=example)
    assert all(name in said for name in [*load_model(example / MODEL).symbols, "t_test"])
    calls = (example / "r_calls.txt").read_text().split()
    assert calls == read(example / "predictions.tsv")["prediction"].tolist()


def test_the_estimator_guide_finds_the_workflows_genes(example):
    left = follow("estimators", example)
    genes = set(left["classifier"].get_feature_names_out())
    assert len(genes & set(load_model(example / MODEL).ids)) >= 6
    assert left["scores"]["test_score"].mean() > 0.9
    risks = left["y"].to_frame().assign(risk=left["risks"]).groupby("group")["risk"].mean()
    assert risks["Late"] > risks["Early"]


def test_the_cohorts_guide_scores_each_cohort_when_it_is_left_out(example):
    left = follow("cohorts", example)
    assert set(left["by_cohort"]["procedure"]) == {"left_out"}
    assert sorted(left["scores"].index) == ["array", "first", "second"]
    assert left["scores"]["auc"].min() > 0.9
    assert left["added"]["low"] > 0


def test_the_survival_guide_gives_late_tumours_the_higher_risk(example):
    follow("survival", example)
    results = load_results(example / "survival")
    assert results.verdicts["support"].tolist() == ["supported"]
    assert "c_index" in set(results.added_value["metric"])
    risks = read(example / "risks.tsv")
    late = read(example / "new_samples.tsv")["group"] == "Late"
    assert ((risks["risk_group"] == "high") == late).mean() >= 0.75
    assert (risks["survival_365"] > risks["survival_1095"]).all()
    assert load_model(example / "survival_qpcr.json").scale == "ct"
