"""The results object, and the agreement of the workflow, `predict` and the estimators."""

import os

import numpy as np
import pytest
from running import TINY, genequorum, read, save_simulated, write_study
from sklearn.metrics import roc_auc_score

from genequorum import PanelClassifier, load_model, load_results
from genequorum.errors import InputError

pytestmark = pytest.mark.xdist_group("reference")


def test_predictions_give_the_reported_auc_and_each_fold_has_its_panel(reference):
    results = load_results(reference)
    columns = "recipe comparison cohort sample patient repeat fold truth prediction score"
    assert list(results.predictions) == [*columns.split(), "p_Early", "p_Late"]
    folds = results.predictions.groupby(["repeat", "fold"])
    aucs = [roc_auc_score(own["truth"] == "Late", own["score"]) for _, own in folds]
    assert results.comparisons[0].score("panel")["value"] == pytest.approx(np.mean(aucs), abs=1e-6)
    assert results.fold_panels.groupby(["repeat", "fold"]).size().tolist() == [8] * len(folds)
    cell = results.metrics.query("model == 'ga+knn'").iloc[0]
    assert (cell["role"], cell["method"], cell["classifier"]) == ("selector", "ga", "knn")
    with pytest.raises(AttributeError, match="no table 'enrichment'"):
        results.enrichment  # noqa: B018
    with pytest.raises(InputError, match="holds no results"):
        load_results(reference.parent)


def test_a_panels_genes_have_their_planted_direction(reference):
    counts, samples = (read(reference.parent / f"new_{n}.tsv") for n in ("counts", "samples"))
    panel = load_results(reference).panels.head(5)
    logs = np.log2(counts.set_index("gene").loc[panel["gene"]] + 1).T
    change = logs.groupby(samples["group"].to_numpy()).mean().diff().loc["Late"].to_numpy()
    assert panel["log2_fold_change"].to_numpy() == pytest.approx(change, abs=1)
    assert (panel["direction"] == np.where(change > 0, "up", "down")).all()


def test_the_estimator_chooses_the_workflows_panel(tmp_path):
    save_simulated(tmp_path)
    logs = np.log2(read(tmp_path / "counts.tsv").set_index("gene") + 1).round(3)
    logs.to_csv(tmp_path / "counts.tsv", sep="\t")
    genequorum(
        "run", write_study(tmp_path, cohort={"label": "group", "classes": ["Early", "Late"]})
    )
    samples = read(tmp_path / "samples.tsv").query("group != 'Healthy'")
    model = PanelClassifier(8, **TINY["search"], random_state=0)
    model.fit(logs[samples["sample"]].T, samples["group"], groups=samples["patient"])
    panel = load_results(tmp_path / "results").panels
    assert logs.index[model.panel_].tolist() == panel["gene"].tolist()
    assert model.votes_[model.panel_].tolist() == panel["votes"].tolist()


@pytest.mark.parametrize("self_normalising", [True, False])
def test_an_external_cohort_gets_the_calls_of_predict(tmp_path, self_normalising):
    """The values are linear and have gaps, the label has an accent, and the locale has none."""
    save_simulated(tmp_path)
    rng = np.random.default_rng(0)
    for name in ("", "new_"):
        counts = read(tmp_path / f"{name}counts.tsv").set_index("gene")
        linear = (counts / counts.sum() * 1e6).mask(rng.random(counts.shape) < 0.05)
        linear.to_csv(tmp_path / f"{name}counts.tsv", sep="\t")
        table = tmp_path / f"{name}samples.tsv"
        table.write_text(table.read_text().replace("Late", "Métastase"), encoding="utf-8")
    new = {"source": {"expression": "new_counts.tsv", "samples": "new_samples.tsv"}}
    study = write_study(
        tmp_path,
        comparisons=[["Early", "Métastase"]],
        normalise={"scale": "linear"},
        recipes={"panel": TINY | {"self_normalising": self_normalising}},
        validation={"new": new | {"cohort": {"label": "group"}, "normalise": {"scale": "linear"}}},
    )
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Positive class: Métastase" in genequorum("run", study, env=ascii_only)
    results, (model,) = load_results(tmp_path / "results"), tmp_path.glob("results/models/*/*")
    genequorum("predict", model, "new_counts.tsv", "--out", "calls.tsv", cwd=tmp_path)
    calls, reported = read(tmp_path / "calls.tsv"), results.predictions.query("cohort == 'new'")
    assert reported["p_Early"].tolist() == pytest.approx(calls["p_Early"].tolist(), rel=1e-5)
    accuracy = results.validation.query("procedure == 'frozen'").set_index("metric")["value"][
        "accuracy"
    ]
    assert accuracy == pytest.approx((calls["prediction"] == reported["truth"].to_numpy()).mean())
    assert accuracy > 0.85
    in_python = load_model(model).predict(linear.T)
    assert in_python["p_Early"].tolist() == pytest.approx(calls["p_Early"].tolist())

    panel, logged = load_model(model).ids, np.log2(linear + 1)
    for table in (
        logged,
        logged.loc[panel],
        2 ** (20 - logged),
        *[linear * 30] * (not self_normalising),
    ):
        with pytest.raises(InputError, match=r"wrong scale|does not look like"):
            load_model(model).predict(table)


def test_forced_genes_without_signal_are_unsupported_though_the_cohort_has_signal(tmp_path):
    noise = ["SIM0001", "SIM0002", "SIM0003"]
    recipes = {
        name: TINY | {"genes": {"include": noise}, "consensus": {"size": size}}
        for name, size in (("alone", 3), ("among_markers", 9))
    }
    genequorum("run", write_study(tmp_path, recipes=recipes))
    results = load_results(tmp_path / "results")
    assert results.verdicts["verdict"].tolist() == ["signal", "signal"]
    assert results.verdicts["support"].tolist() == ["unsupported", "supported"]
    assert (
        results.panels["support"].tolist()
        == results.panels.eval("recipe != 'alone' and not forced")
        .map({True: "supported", False: "unsupported"})
        .tolist()
    )
    assert "panel is unsupported" in " ".join(
        load_model(next(tmp_path.glob("*/models/alone/*"))).card
    )
