"""Real files, from reading to normalised values."""

import pandas as pd
import pytest

from genequorum.cohort.build import build_cohort
from genequorum.normalise.run import normalise
from genequorum.source.read import read_source
from genequorum.source.scale import detect_scale
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.remote import Services


def prepare(label, **files):
    dataset = read_source(Source(**files), Services(), label=label)
    cohort = build_cohort(dataset, CohortSettings(label=label))
    return cohort, normalise(cohort, NormaliseSettings())


def test_luad(shared):
    folder = shared / "tcga_luad"
    cohort, result = prepare(
        "group",
        expression=folder / "counts.tsv.gz",
        samples=folder / "samples.tsv",
        genes=folder / "genes.tsv.gz",
    )
    classes, used = cohort.samples["class"], cohort.samples["replicate"] == ""
    assert list(classes.value_counts()[cohort.classes]) == [59, 292, 123, 110]
    assert list(classes[used].value_counts()[cohort.classes]) == [59, 274, 121, 110]
    assert len(cohort.dropped) == 8
    assert 17_500 < len(result.genes) < 18_500
    assert {"RPS4Y1", "TERT", "MAGEA3"} <= set(result.genes["symbol"])
    assert result.summary["thinned_to"] is None


def test_rps4y1_survives(shared):
    stem = shared / "benchmarks" / "pickrell_montgomery"
    _, result = prepare("gender", expression=f"{stem}.counts.tsv.gz", samples=f"{stem}.samples.tsv")
    assert "ENSG00000129824" in set(result.genes["gene"])
    assert result.summary["thinned_to"] is None


@pytest.mark.parametrize(
    ("file", "label", "shape", "classes", "scale"),
    [
        ("benchmarks/alon.csv.gz", "label", (2000, 62), 2, "linear"),
        ("benchmarks/golub.csv.gz", "label", (7129, 72), 2, "linear"),
        ("benchmarks/shipp.csv.gz", "label", (7129, 77), 2, "linear"),
        ("benchmarks/khan.csv.gz", "label", (2308, 63), 4, "as_is"),
        ("benchmarks/pomeroy.csv.gz", "label", (7128, 60), 2, "as_is"),
        ("benchmarks/su.csv.gz", "label", (5565, 102), 4, "as_is"),
        ("benchmarks/Prostate_GE.csv.gz", "label", (5966, 102), 2, "as_is"),
        ("tables/lung-cancer.data", "1", (56, 32), 3, "as_is"),
        ("tables/cancer patient data sets.csv", "Level", (23, 1000), 3, "as_is"),
        ("tables/cancer patient data sets.xlsx", "Level", (23, 1000), 3, "as_is"),
        ("tables/survey lung cancer.csv", "LUNG_CANCER", (16, 309), 2, "as_is"),
    ],
)
def test_single_tables(shared, file, label, shape, classes, scale):
    cohort, result = prepare(label, expression=shared / file)
    assert (cohort.values.shape, len(cohort.classes)) == (shape, classes)
    assert result.summary["scale"] == scale


def test_the_columns_of_star_files(shared):
    paths = sorted((shared / "gdc" / "star").glob("*/*"))
    tables = [pd.read_csv(path, sep="\t", skiprows=[0, 2, 3, 4, 5]) for path in paths]
    for coding_only in (False, True):
        kept = tables[0]["gene_type"].eq("protein_coding") | (not coding_only)
        for column in ("unstranded", "tpm_unstranded", "fpkm_unstranded", "fpkm_uq_unstranded"):
            values = pd.concat([table[column][kept] for table in tables], axis=1).to_numpy()
            assert detect_scale(values).scale == ("counts" if column == "unstranded" else "linear")
    alone = read_source(Source(expression=paths[0]), Services())
    assert alone.values.squeeze().tolist() == tables[0]["unstranded"].tolist()
    assert alone.genes["symbol"].iloc[0] == "TSPAN6"
