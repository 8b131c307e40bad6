import json
import os
import subprocess
import threading

import numpy as np
import pandas as pd
import pytest
from running import BIN, ROOT, genequorum, read, write_study

from genequorum.cli.predict import predict_file
from genequorum.cohort.labels import class_numbers
from genequorum.cohort.read import read_cohort
from genequorum.errors import InputError
from genequorum.model.bridge import bridge
from genequorum.model.frozen import load_model
from genequorum.model.inputs import NewSamples
from genequorum.simulate import simulate_cohort
from genequorum.source.read import read_source
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services

pytestmark = pytest.mark.xdist_group("reference")


@pytest.fixture
def model(reference):
    return reference / "models" / "panel" / "early_vs_late.json"


@pytest.fixture
def counts(reference):
    """Of patients that the model never saw."""
    return pd.read_csv(reference.parent / "new_counts.tsv", sep="\t", index_col=0)


@pytest.fixture
def predict(model, tmp_path):
    def run(table, model=model):
        table.to_csv(tmp_path / "new.tsv", sep="\t")
        predict_file(model, Source(expression=tmp_path / "new.tsv"), tmp_path / "calls.tsv")
        return read(tmp_path / "calls.tsv").set_index("sample")

    return run


def test_calls_are_right_and_name_the_class_that_cannot_be_returned(
    predict, counts, reference, capsys
):
    calls = predict(counts)
    truth = read(reference.parent / "new_samples.tsv").set_index("sample")["group"][calls.index]
    assert list(calls.columns) == ["prediction", "p_Early", "p_Late"]
    assert (calls["prediction"] == truth).mean() > 0.9
    assert calls["p_Early"].to_numpy() == pytest.approx(1 - calls["p_Late"].to_numpy())
    assert "cannot return Healthy" in capsys.readouterr().err


def test_a_sample_gets_one_answer_alone_shuffled_or_transposed(predict, counts):
    together = predict(counts)
    for table in (
        counts.iloc[:, :1],
        counts.iloc[::-1, ::-1],
        counts.T.iloc[:1],
        counts.rename(str.lower),
    ):
        own = predict(table)
        pd.testing.assert_frame_equal(own, together.loc[own.index])


def test_ids_match_across_ensembl_versions_and_symbols(predict, counts, model, tmp_path):
    content, ensembl = json.loads(model.read_text()), "ENSG0000000{}.{}".format
    for gene in content["genes"]:
        gene["gene"] = ensembl(gene["gene"][3:], 4)
    (tmp_path / "ensembl.json").write_text(json.dumps(content))
    for table in (counts, counts.rename(lambda gene: ensembl(gene[3:], 17))):
        pd.testing.assert_frame_equal(predict(table, tmp_path / "ensembl.json"), predict(counts))


def test_unusable_input_is_refused_by_name(predict, counts, model):
    panel = load_model(model).ids
    faults = {
        f"lacks 1 of the model's 8 panel genes: '{panel[0]}'": counts.drop(panel[0]),
        "wrong scale.*logarithms": np.log2(counts + 1),
        "wrong scale.*--scale": np.log2(counts.loc[panel] + 1),
        "too few reads": counts.loc[panel].clip(upper=1),
        "negative": counts - 1000,
    }
    for message, table in faults.items():
        with pytest.raises(InputError, match=message):
            predict(table)


def test_a_stray_sample_gets_no_class_and_a_reason(predict, counts, model, capsys):
    clean, panel = predict(counts), load_model(model).ids
    strays = counts.astype(object).assign(**{"P043-T": "ND", "P044-T": 0})
    strays.loc[panel[:4], "P042-T"] *= 500
    strays.loc[panel[0], "P045-T"] = np.nan
    calls = predict(strays)
    reasons = calls["warning"].dropna().to_dict()
    assert reasons == {
        "P042-T": "far from the training data",
        "P043-T": "no values",
        "P044-T": "too few genes detected",
        "P045-T": f"no value for '{panel[0]}'",
    }
    assert calls.loc[list(reasons)].drop(columns="warning").isna().all(axis=None)
    assert calls["prediction"].dropna().equals(clean["prediction"].drop(list(reasons)))
    assert "'P042-T'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model["learner"]["weights"][1].__setitem__(0, float("nan")),
        lambda model: model["learner"]["intercepts"].__setitem__(0, None),
        lambda model: model["learner"]["weights"][0].pop(),
        lambda model: model["genes"][0].update(deviation=0),
        lambda model: model["genes"][0].update(mean=float("inf")),
        lambda model: model.update(slope=-1),
        lambda model: model.update(classes=["Late", "Late"]),
        lambda model: model["normalisation"].update(mean_size=0),
        lambda model: model["normalisation"]["reference"].pop(),
    ],
)
def test_a_damaged_model_gives_no_call(damage, tmp_path):
    content = json.loads((ROOT / "tests" / "formats" / "model_1.json").read_text())
    damage(content)
    (tmp_path / "damaged.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "damaged.json")


def test_out_is_written_through_links_pipes_and_devices(model, reference, tmp_path):
    table, (plain, link, pipe) = reference.parent / "new_counts.tsv", (tmp_path / n for n in "abc")
    predict_file(model, Source(expression=table), plain)
    link.symlink_to(tmp_path / "target")
    predict_file(model, Source(expression=table), link)
    assert link.is_symlink()
    os.mkfifo(pipe)
    writer = threading.Thread(target=predict_file, args=(model, Source(expression=table), pipe))
    writer.start()
    assert pipe.read_text() == link.read_text() == plain.read_text()
    writer.join()
    assert genequorum("predict", model, table, "--out", "/dev/stdout").startswith(plain.read_text())
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as appended:
        command = [BIN / "genequorum", "predict", model, table, "--out", "/dev/stdout"]
        subprocess.run(command, stdout=appended, check=True)
    assert log.read_text() == "earlier\n" + plain.read_text()


def test_logarithms_that_are_declared_unlogged_are_refused(model, reference):
    counts = read(reference.parent / "new_counts.tsv").set_index("gene")
    with pytest.raises(InputError, match="wrong scale"):
        load_model(model).predict(np.log2(counts + 0.01), scale="linear")


def test_the_model_holds_no_sample_id_path_or_other_gene(model, reference):
    text, table = model.read_text(), read(reference.parent / "counts.tsv").set_index("gene")
    assert not any(name[:4] in text for name in table.columns)
    assert str(reference.parent) not in text
    assert load_model(model).ids == read(reference / "panels.tsv")["gene"].tolist()
    assert load_model(model).normalisation is None


def test_other_files_are_neither_models_nor_overwritten(model, reference, tmp_path):
    (tmp_path / "later.json").write_text(json.dumps(json.loads(model.read_text()) | {"format": 4}))
    with pytest.raises(InputError, match="Upgrade genequorum"):
        load_model(tmp_path / "later.json")
    with pytest.raises(InputError, match="not a genequorum model"):
        load_model(reference / "results.xlsx")
    with pytest.raises(InputError, match="holds no predictions"):
        predict_file(
            model,
            Source(expression=reference.parent / "counts.tsv"),
            reference.parent / "counts.tsv",
        )


def test_a_model_in_format_1_gives_the_calls_that_it_always_gave(tmp_path):
    formats = ROOT / "tests" / "formats"
    predict_file(
        formats / "model_1.json",
        Source(expression=formats / "simulated_counts.tsv"),
        tmp_path / "calls.tsv",
    )
    pd.testing.assert_frame_equal(read(tmp_path / "calls.tsv"), read(formats / "calls_1.tsv"))


@pytest.mark.needs_shared
def test_an_array_model_reads_a_series_matrix_by_its_chosen_probes(shared, tmp_path):
    matrix = shared / "geo" / "GSE14520-GPL571_series_matrix.txt.gz"
    source = {
        "expression": str(matrix),
        "genes": str(shared / "annotation/GPL96_probe_symbol.tsv.gz"),
    }
    cohort = {"label": "tissue", "patient": "individual", "patient_pattern": r"(\d+-\d+)[AB]"}
    whole = read_cohort(Source(**source), CohortSettings(**cohort), Services()).samples
    unseen = whole["patient"].isin(whole["patient"].unique()[::3])
    individuals = read_source(Source(**source), Services()).samples.rename(columns=str.lower)[
        "individual"
    ]
    cohort["keep"] = {"individual": individuals[whole.index[~unseen]].tolist()}
    genequorum("run", write_study(tmp_path, source=source, cohort=cohort, comparisons="all"))
    (model,) = (tmp_path / "results" / "models" / "panel").iterdir()
    assert all(gene.gene.endswith("_at") for gene in load_model(model).genes)
    predict_file(model, Source(expression=matrix), tmp_path / "calls.tsv")
    calls = read(tmp_path / "calls.tsv").set_index("sample")["prediction"]
    assert sum(load_model(model).provenance["samples"].values()) == (~unseen).sum()
    truth = whole["class"][unseen]
    assert (calls[truth.index] == truth).mean() > 0.9


def test_a_model_in_format_1_still_needs_whole_counts_and_can_be_calibrated(tmp_path):
    model = load_model(ROOT / "tests" / "formats" / "model_1.json")
    counts = read(ROOT / "tests" / "formats" / "simulated_counts.tsv").set_index("gene")
    faults = {
        "Give the whole count table": (counts.loc[model.ids], None),
        "wrong scale": (counts / counts.sum() * 1e6, None),
        "genequorum calibrate": (np.log2(counts + 1), "log2"),
    }
    for message, (table, scale) in faults.items():
        with pytest.raises(InputError, match=message):
            model.predict(table, scale)
    calls, ct = (
        model.predict(counts)["prediction"],
        30 - np.log2(counts.loc[model.ids] / counts.sum()),
    )
    new = NewSamples.of(ct, pd.Series("", ct.index), "ct", "")
    calibrated = bridge(model, new, class_numbers(calls, model.classes))
    assert calibrated.predict(ct)["prediction"].equals(calls)


def test_a_model_of_format_2_gives_its_calls():
    formats = ROOT / "tests" / "formats"
    calls = load_model(formats / "model_2.json").predict(simulate_cohort().counts.iloc[:, -8:])
    pd.testing.assert_frame_equal(calls, read(formats / "calls_2.tsv"))
