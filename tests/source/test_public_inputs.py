"""Each shared folder of simulated files in a tool's layout, against a read by pandas alone."""

import io
import shlex

import pandas as pd
import pytest

from genequorum.cohort.read import read_cohort
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services


def table(path, **options):
    return pd.read_csv(path, **{"sep": "\t", "index_col": 0} | options)


def side_by_side(pattern, name, column):
    return lambda folder: pd.DataFrame({name(path): column(path) for path in folder.glob(pattern)})


def rcc(path):
    rows = path.read_text().split("Code_Summary>")[1].removesuffix("</")
    return pd.read_csv(io.StringIO(rows), index_col="Name")["Count"]


def rds(folder):
    import rdata

    return rdata.read_rds(folder / "counts.rds").to_pandas()


EXPECTED = {
    "salmon_subfolders": side_by_side(
        "quant/*/quant.sf", lambda path: path.parent.name, lambda path: table(path)["NumReads"]
    ),
    "star_reads_per_gene": side_by_side(
        "star/*", lambda path: path.name[:3], lambda path: table(path, header=None)[3].iloc[4:]
    ),
    "geo_raw_file_names": side_by_side(
        "raw/*", lambda path: path.name[:10], lambda path: table(path).iloc[:, 0]
    ),
    "geo_matrix_as_sample_table": lambda folder: table(folder / "counts.tsv"),
    "gdc_clinical_as_sample_table": lambda folder: table(folder / "counts.tsv"),
    "gct_with_cls": lambda folder: table(folder / "data.gct", skiprows=2).iloc[:, 1:],
    "long_table": lambda folder: pd.read_csv(folder / "long.csv").pivot(
        index="Assay", columns="SampleID", values="NPX"
    ),
    "nanostring_rcc_folder": side_by_side("rcc/*", lambda path: path.name, rcc),
    "r_rds_matrix": rds,
    "gene_dates_refuse_whole_cohort": lambda folder: table(folder / "counts.tsv").filter(
        like="GENE", axis="index"
    ),
    "firehose_second_header": lambda folder: table(folder / "rsem_normalized.txt", skiprows=[1]),
    "firehose_three_columns_each": lambda folder: table(folder / "mirna.txt", skiprows=[1]).iloc[
        :, ::3
    ],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_values_and_classes(shared, name):
    folder = shared.parent / "inputs" / name
    expression, samples, label = shlex.split((folder / "cmd.txt").read_text())[3::2]
    source = Source(expression=folder / expression, samples=folder / samples)
    cohort = read_cohort(source, CohortSettings(label=label), Services())
    found, expected = (
        pd.DataFrame(cohort.values.astype(float), cohort.genes.index),
        EXPECTED[name](folder),
    )
    pd.testing.assert_frame_equal(
        found.set_axis(cohort.samples.index, axis="columns"),
        expected.astype(float),
        check_like=True,
        check_names=False,
    )
    half = len(cohort.samples) // 2
    assert list(cohort.samples["class"].factorize()[0]) == [0] * half + [1] * half
