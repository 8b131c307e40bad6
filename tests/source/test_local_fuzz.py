"""Damaged files are read or refused with a message; they never crash the pipeline."""

import gzip
import os
import random

import numpy as np
import pandas as pd
import pytest

from genequorum.cohort.build import build_cohort
from genequorum.errors import InputError
from genequorum.normalise.run import normalise
from genequorum.source.read import read_source
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.remote import Services

ROUNDS = int(os.environ.get("GENEQUORUM_FUZZ_ROUNDS", 40))
PIECES = [*',;\t \n\r"#?-.0=é\0', "", "NA", "1e999", "-3", "S1", "group", "\n\n", "TCGA-05-4244"]
IDS = [f"S{n}" for n in range(8)]
COUNTS = pd.DataFrame(np.random.default_rng(0).integers(0, 900, (12, 8)), [*"ABCDEFGHIJKL"], IDS)
SAMPLES = pd.DataFrame({"group": list("ab") * 4, "patient": list("ppqqrrss")}, IDS)
FORMS = {
    "genes in rows": COUNTS.to_csv(sep="\t").encode(),
    "samples in rows": COUNTS.T.to_csv(sep=";").encode(),
    "sample table": SAMPLES.to_csv().encode(),
    "one table": COUNTS.T.join(SAMPLES).assign(kind=list("xxyy") * 2).to_csv().encode(),
    "bare": COUNTS.to_csv().encode(),
    "gzip": gzip.compress(COUNTS.to_csv().encode(), mtime=0),
    "Parquet": COUNTS.to_parquet(),
}


def damage(content, rng):
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(min(len(content), rng.choice([30, 10_000])) + 1)
        cut = rng.choice([0, 0, 1, 1, 3, 30, 10_000])
        content = content[:at] + rng.choice(PIECES).encode() + content[at + cut :]
    return content


def run(folder, form, content):
    expression, samples = folder / "values", folder / "samples"
    expression.write_bytes(FORMS["bare"] if form == "sample table" else content)
    samples.write_bytes(content if form == "sample table" else FORMS["sample table"])
    source = Source(
        expression=expression, samples=None if form in ("one table", "bare") else samples
    )
    dataset = read_source(source, Services(), label=None if form == "bare" else "group")
    assert dataset.values.index.is_unique
    assert dataset.values.columns.is_unique
    if form != "bare":
        cohort = build_cohort(dataset, CohortSettings(label="group"))
        assert not np.isinf(normalise(cohort, NormaliseSettings()).matrix).any()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("form", FORMS)
def test_damaged_files(tmp_path, form):
    run(tmp_path, form, FORMS[form])
    rng = random.Random(form)
    for _ in range(ROUNDS):
        try:
            run(tmp_path, form, damage(FORMS[form], rng))
        except InputError as error:
            assert "values" in str(error) or "samples" in str(error)
