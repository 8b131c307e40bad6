"""A frozen panel in a lab: alone, on any scale, on another platform, and without genequorum."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from running import TINY, genequorum, read, write_study

from genequorum import load_model, load_results
from genequorum.cli.predict import calibrate_file, predict_file
from genequorum.errors import InputError
from genequorum.study.data import Source

pytestmark = pytest.mark.xdist_group("reference")
MODEL = "models/panel/early_vs_late.json"


@pytest.fixture
def model(reference):
    return load_model(reference / MODEL)


@pytest.fixture
def counts(reference, model):
    """The panel's genes alone, in patients that the model never saw."""
    return read(reference.parent / "new_counts.tsv").set_index("gene").loc[model.ids]


@pytest.fixture
def truth(reference):
    return read(reference.parent / "new_samples.tsv")["group"]


@pytest.fixture
def predict(reference, tmp_path):
    def run(table, scale=None, model=reference / MODEL, **options):
        table.to_csv(tmp_path / "new.csv")
        predict_file(
            model, Source(expression=tmp_path / "new.csv"), tmp_path / "calls.tsv", scale, **options
        )
        return read(tmp_path / "calls.tsv")

    return run


def test_the_panel_alone_gives_one_answer_on_every_scale_and_at_any_depth(
    predict, counts, reference
):
    whole = predict(read(reference.parent / "new_counts.tsv").set_index("gene"))
    loading = np.random.default_rng(0).uniform(-5, 5, counts.shape[1])
    for table, scale in (
        (counts, None),
        (counts * 40, "counts"),
        (counts / counts.sum(), "linear"),
        (np.log2(counts) + loading, "log2"),
        (35 - np.log2(counts) + loading, "ct"),
        ((35 - np.log2(counts)).T.rename_axis("Sample Name"), "ct"),
    ):
        pd.testing.assert_frame_equal(predict(table, scale), whole)
    pd.testing.assert_frame_equal(predict(counts.iloc[:, :1]), whole[:1])
    with pytest.raises(InputError, match="run the other way"):
        predict(35 - np.log2(counts), "log2")


def test_replicate_wells_are_averaged_and_an_undetermined_well_is_an_absent_gene(predict, counts):
    counts = counts.iloc[:, :4].copy()
    ct = 35 - np.log2(counts)
    wells = pd.concat([ct + 0.3, ct, ct - 0.3], axis="columns").astype(object)
    wells.iloc[0, 4] = "Undetermined"  # one failed well of three
    expected = predict(counts)
    by_gene = pd.concat([ct + 0.3, ct - 0.3])
    for table in (wells, wells.T.rename_axis("sample"), by_gene):
        pd.testing.assert_frame_equal(predict(table, "ct"), expected)

    faint = counts.mean(axis="columns").idxmin()
    counts.loc[faint, "P041-T"] = 0
    for mark in ("Undetermined", 999):
        absent = ct.astype(object)
        absent.loc[faint, "P041-T"] = mark
        calls = predict(absent, "ct", uncalibrated=True)
        pd.testing.assert_frame_equal(calls, predict(counts, uncalibrated=True))


def test_prevalence_moves_probabilities_by_bayes_rule_and_leaves_the_calls(predict, counts, model):
    usual, rare = predict(counts), predict(counts, prevalence=0.02)
    trained = model.provenance["samples"]
    factor = 0.02 / 0.98 * trained["Early"] / trained["Late"]
    assert rare.eval("p_Late / p_Early").tolist() == pytest.approx(
        usual.eval("p_Late / p_Early") * factor
    )
    assert rare["prediction"].equals(usual["prediction"])
    assert "negative predictive values" in " ".join(model.card)


def test_another_platform_stops_until_six_labelled_samples_bridge_it(
    predict, counts, truth, model, reference, tmp_path
):
    # Each assay has an efficiency of its own, and these push every sample towards Late.
    weights = read(reference / "panels.tsv")["weight"].to_numpy()
    ct = 35 - np.log2(counts).add(np.sign(weights) * [0, 0, 4, 4, 1, 1, 5, 5], axis="index")
    with pytest.raises(InputError, match="genequorum calibrate"):
        predict(ct, "ct")
    assert set(predict(ct, "ct", uncalibrated=True)["prediction"]) == {"Late"}

    ct.iloc[:, :6].to_csv(tmp_path / "bridge.csv")
    labelled = ["--samples", reference.parent / "new_samples.tsv", "--label", "group"]
    arguments = [reference / MODEL, tmp_path / "bridge.csv", *labelled, "--scale", "ct", "--out"]
    said = " ".join(genequorum("calibrate", *arguments, tmp_path / "qpcr.json").split())
    assert "3 Early, 3 Late" in said
    assert "within 0.80 standard deviations" in said
    calls = predict(ct.iloc[:, 6:], model=tmp_path / "qpcr.json")["prediction"]
    assert (calls == truth[6:].to_numpy()).mean() > 0.9
    # The calibrated model knows its scale, and so what a failed well is, from Python too.
    qpcr, one = load_model(tmp_path / "qpcr.json"), ct.iloc[:, [6]]
    for axis in ("index", "columns"):
        wells = pd.concat([one + 0.2, 0 * one + 99, one - 0.2], axis=axis)
        pd.testing.assert_frame_equal(qpcr.predict(wells), qpcr.predict(one))
    assert "only a calibrated model" in genequorum(
        "calibrate", *arguments, reference / MODEL, fails=True
    )


def test_calibration_leaves_out_absent_genes_and_refuses_what_cannot_work(
    predict, counts, truth, reference, tmp_path
):
    def calibrate(table, scale):
        table.to_csv(tmp_path / "bridge.csv")
        source = Source(
            expression=tmp_path / "bridge.csv", samples=reference.parent / "new_samples.tsv"
        )
        calibrate_file(reference / MODEL, source, "group", tmp_path / "new.json", scale)

    logs = np.log2(counts).iloc[2:]
    calibrate(logs.iloc[:, :8], "log2")
    assert load_model(tmp_path / "new.json").bridging.genes_left_out == counts.index[:2].tolist()
    source = Source(
        expression=tmp_path / "bridge.csv", samples=reference.parent / "new_samples.tsv"
    )
    calibrate_file(tmp_path / "new.json", source, "group", tmp_path / "again.json", "log2")
    assert load_model(tmp_path / "again.json").bridging.genes_left_out == counts.index[:2].tolist()
    calls = predict(logs.iloc[:, 8:] + 7, model=tmp_path / "new.json")["prediction"]
    assert (calls == truth[8:].to_numpy()).mean() > 0.85
    with pytest.raises(InputError, match="wrong way round"):
        calibrate(logs, "ct")
    with pytest.raises(InputError, match="has 5 'Early', 0 'Late'"):
        calibrate(logs.iloc[:, :10:2], "log2")


def spreadsheet(formula, cells):
    """Evaluate the few functions that the card's formulas use."""
    names = {f"B{row}": value for row, value in enumerate(cells, 2)} | {"ALL": np.array(cells)}
    names |= {
        "LOG": lambda x, base: np.log(x) / np.log(base),
        "AVERAGE": np.mean,
        "SUMPRODUCT": np.sum,
    }
    return eval(re.sub(r"B2:B\d+", "ALL", formula[1:]).replace("^", "**"), names)


def test_the_cards_formula_and_the_tables_weights_give_the_log_odds(model, counts, reference):
    (formula,) = (line for line in model.card if line.startswith("="))
    odds = np.log(model.predict(counts).eval("p_Late / p_Early"))
    assert [spreadsheet(formula, own) for own in counts.T.to_numpy()] == pytest.approx(
        odds, abs=1e-5
    )
    weights = read(reference / "panels.tsv")["weight"].to_numpy()
    assert weights.sum() == pytest.approx(0, abs=1e-4)
    assert np.ptp(odds - weights @ np.log2(counts + 0.003 * counts.mean()).to_numpy()) < 1e-3


@pytest.mark.needs_r
def test_the_cards_r_function_equals_predict_for_three_classes_and_an_operating_point(tmp_path):
    recipes = {"panel": TINY | {"operating_point": {"specificity": 0.95}}}
    comparisons = [["Early", "Late"], ["Healthy", "Early", "Late"]]
    genequorum("run", write_study(tmp_path, comparisons=comparisons, recipes=recipes))
    counts = read(tmp_path / "new_counts.tsv").set_index("gene")
    run = """x <- read.delim("new_counts.tsv", row.names = 1)
    for (own in x) with(panel_predict(setNames(own, rownames(x))), cat(call, probability, "\\n"))"""
    for path in (tmp_path / "results/models/panel").iterdir():
        model = load_model(path)
        card = (tmp_path / f"results/cards/panel/{path.stem}.txt").read_text()
        (tmp_path / "card.R").write_text(card[card.index("genes <- ") :] + run)
        said = subprocess.check_output(["Rscript", "card.R"], cwd=tmp_path, text=True)
        theirs, ours = np.array([row.split() for row in said.splitlines()]), model.predict(counts)
        assert theirs[:, 0].tolist() == ours["prediction"].tolist()
        assert theirs[:, 1:].astype(float) == pytest.approx(
            ours.filter(like="p_").to_numpy(), abs=1e-6
        )
        assert model.operating_point == ({"specificity": 0.95} if len(model.classes) == 2 else {})
    assert "specificity of 0.95" in (tmp_path / "results" / "report.html").read_text()


@pytest.mark.needs_shared
def test_a_panel_from_rna_seq_travels_to_an_array_of_another_study(shared, tmp_path):
    def cohort(name):
        stem = shared / "cohorts" / "tb" / name
        source = {"expression": f"{stem}.expression.parquet", "samples": f"{stem}.samples.tsv"}
        return {"source": source, "cohort": {"label": "label"}}

    recipes = {"panel": TINY | {"genes": {"measured_in": ["array"]}}}
    external = {"validation": {"array": cohort("LondonArray_GSE19439")}, "recipes": recipes}
    genequorum(
        "run",
        write_study(tmp_path, comparisons="all", **cohort("SouthAfrica_GSE107992"), **external),
    )
    scores = load_results(tmp_path / "results").validation.set_index(["procedure", "metric"])[
        "value"
    ]
    assert len(scores) == 2 * 8 + 2  # Only frozen probabilities have a Brier score and a slope.
    assert scores["frozen", "auc"] > 0.85
    assert scores["bridged", "balanced_accuracy"] > 0.75


def test_calibration_keeps_the_probe_that_it_learnt_from(
    predict, counts, model, reference, tmp_path
):
    logs = np.log2(counts)
    dim = pd.DataFrame(np.random.default_rng(0).normal(2, 1, logs.shape), logs.index, logs.columns)
    array = pd.concat([dim, logs]).set_axis([f"{at}_at" for at in range(2 * len(logs))])
    array.insert(0, "symbol", model.symbols * 2)
    array.iloc[:, :9].to_csv(tmp_path / "bridge.csv")
    source = Source(
        expression=tmp_path / "bridge.csv", samples=reference.parent / "new_samples.tsv"
    )
    calibrate_file(reference / MODEL, source, "group", tmp_path / "array.json", "log2")
    assert load_model(tmp_path / "array.json").ids == list(array.index[len(logs) :])
    pd.testing.assert_frame_equal(predict(array, "log2"), predict(logs, "log2"))


def test_calibration_names_a_folders_files_by_the_sheet_that_lies_among_them(
    counts, truth, reference, tmp_path
):
    for name in counts.columns[:8]:
        counts[name].to_csv(tmp_path / f"{name}_run1.htseq.counts", sep="\t", header=False)
    truth.set_axis(counts.columns).rename_axis("sample").to_csv(tmp_path / "samples.csv")
    source = Source(expression=tmp_path, samples=tmp_path / "samples.csv")
    calibrate_file(reference / MODEL, source, "group", tmp_path / "new.json")
    assert load_model(tmp_path / "new.json").bridging.samples == dict(truth[:8].value_counts())
