"""Quantifiers' folders go through a whole study, and give the results of a plain table."""

import numpy as np
import pandas as pd
from running import genequorum, read, save_simulated, write_study


def write_salmon(counts, folder):
    """Each gene's reads are shared between two transcripts."""
    parts = pd.concat([counts.rename("{}-a".format) / 4, counts.rename("{}-b".format) * 3 / 4])
    for name, reads in parts.items():
        (folder / name / "logs").mkdir(parents=True)
        (folder / name / "logs" / "salmon_quant.log").write_text("done")
        table = pd.DataFrame({"Length": 900, "TPM": 1.5, "NumReads": reads})
        table.to_csv(folder / name / "quant.sf", sep="\t", index_label="Name")
    pd.Series(list(counts.index) * 2, parts.index).to_csv(folder.parent / "tx.csv", header=False)


def test_training_external_cohorts_and_predict(tmp_path):
    save_simulated(tmp_path)
    for name in ("counts", "new_counts"):
        write_salmon(read(tmp_path / f"{name}.tsv").set_index("gene"), tmp_path / name)
    lanes = pd.concat([read(tmp_path / "samples.tsv").assign(lane=lane) for lane in (1, 2)])
    lanes.to_csv(tmp_path / "lanes.csv", index=False)

    def external(**source):
        return {"source": source | {"samples": "new_samples.tsv"}, "cohort": {"label": "group"}}

    study = write_study(
        tmp_path,
        source={"expression": "counts", "samples": "lanes.csv"},
        validation={
            "folder": external(expression="new_counts", transcripts="tx.csv"),
            "table": external(expression="new_counts.tsv"),
        },
    )
    assert "Reading" in genequorum("run", study, "--transcripts", tmp_path / "tx.csv")
    called = read(tmp_path / "results" / "predictions.tsv").groupby("cohort")["p_Late"]
    np.testing.assert_allclose(called.get_group("folder"), called.get_group("table"))

    (model,) = (tmp_path / "results" / "models").rglob("*.json")
    arguments = ["new_counts", "--transcripts", "tx.csv", "--out", "calls.tsv"]
    genequorum("predict", model, *arguments, cwd=tmp_path)
    calls = read(tmp_path / "calls.tsv")
    np.testing.assert_allclose(calls["p_Late"], called.get_group("table"), atol=1e-4)
