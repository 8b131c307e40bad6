"""Tables with a row for each sample and assay, and tables under two headers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from genequorum.errors import InputError
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

IDS, GENES = ["S1", "S2", "S3", "S4"], ["ACTB", "IL6", "TNF"]
CT = pd.DataFrame(np.random.default_rng(0).integers(80, 140, (3, 4)) / 4, GENES, IDS)
LONG = CT.stack().rename_axis(["gene", "sample"]).rename("value").reset_index()
SHEET = "sample,group\nS1,a\nS2,a\nS3,b\nS4,b\n"


@pytest.mark.parametrize(
    "names",
    [
        ["gene", "sample", "value"],
        ["Assay", "SampleID", "NPX"],
        ["gene_id", "name", "count"],
        ["variable", "Patient", "level"],
        ["Detector", "Sample Name", "Cт"],
    ],
)
@pytest.mark.parametrize("sheet", [SHEET, None])
def test_names_of_the_three_columns(read_files, names, sheet):
    dataset = read_files(LONG.set_axis(names, axis="columns").to_csv(), sheet, features=GENES)
    assert_frame_equal(dataset.values, CT)


@given(st.permutations(range(12)), st.integers(9, 12))
def test_any_order_and_any_gaps_give_the_pivot_of_pandas(tmp_path_factory, order, rows):
    long, path = LONG.iloc[order[:rows]], tmp_path_factory.mktemp("long") / "long.csv"
    long.to_csv(path, index=False)
    values = read_source(Source(expression=path), Services()).values
    expected = long.pivot(index="gene", columns="sample", values="value")
    assert_frame_equal(values, expected, check_like=True, check_names=False)


def wells():
    rows = [
        [sample, gene, "UNKNOWN", "false", value + step]
        for gene, sample, value in LONG.to_numpy()
        for step in (-0.25, 0.25)
    ]
    rows[0][-1] = rows[1][-1] = rows[2][-1] = "Undetermined"
    rows += [["water", "IL6", "NTC", "false", 39], ["S1", "IL6", "UNKNOWN", "true", 5]]
    table = pd.DataFrame(rows, columns=["Sample Name", "Target Name", "Task", "Omit", "CT"])
    return table.assign(**{"Ct Mean": 1.0}).rename_axis("Well")


def workbook(path):
    with pd.ExcelWriter(path) as sheets:
        wells().iloc[:, :3].to_excel(sheets, sheet_name="Sample Setup")
        wells().to_excel(sheets, sheet_name="Results", startrow=44)


SETTINGS = "".join(f"* Setting {number} = on, or off\n" for number in range(40)) + "\n"
EXPORTS = {
    "plate.csv": "Block Type,96-Well\n" * 45 + wells().to_csv() + "\nAnalysis Type,Singleplex\n",
    "plate.txt": SETTINGS
    + f"[Sample Setup]\n{wells().iloc[:, :3].to_csv(sep=chr(9))}\n"
    + f"[Results]\n{wells().to_csv(sep=chr(9))}\n[Melt Curve]\nWell\tReading\n",
    "plate.xlsx": workbook,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_qpcr_exports(read_files, name):
    dataset = read_files(EXPORTS[name], SHEET, name=name, label="group")
    expected = CT.copy()
    expected.loc["ACTB", ["S1", "S2"]] += np.array([np.nan, 0.25])
    assert_frame_equal(dataset.values, expected)
    assert dataset.undetected.to_numpy().nonzero() == (0, 0)
    assert dataset.provenance["scale"][0] == "ct"
    assert not dataset.dropped


def test_the_label_may_be_a_column_of_the_long_table(read_files):
    long = LONG.assign(group=(LONG["sample"] > "S2").map({True: "b", False: "a"}), well=range(12))
    samples = read_files(long.to_csv(index=False), label="group").samples
    assert samples.to_dict("list") == {"sample": IDS, "group": list("aabb")}
    with pytest.raises(InputError, match="several values of 'well' for the sample 'S1'"):
        read_files(long.to_csv(index=False), label="well")


def test_repeats_that_may_be_time_points_are_not_averaged(read_files):
    with pytest.raises(InputError, match="lines 2 and 14 both give 'ACTB' for the sample 'S1'"):
        read_files(pd.concat([LONG, LONG]).to_csv(index=False), SHEET)


def two_headers(quantities):
    table = pd.concat(quantities, axis="columns").swaplevel(axis="columns").sort_index(axis=1)
    rows = [["Hybridization REF", "gene_id"], *table.columns]
    head = "".join("\t".join(line) + "\n" for line in zip(*rows, strict=True))
    return head + table.set_axis(["?|1", "IL6|3569", "TNF|7124"]).to_csv(sep="\t", header=False)


@pytest.mark.parametrize(
    ("quantities", "scale"),
    [
        ({"normalized_count": CT * 4}, "linear"),
        (
            {"raw_count": CT * 4, "scaled_estimate": CT / 1e6, "transcript_id": CT.map(str)},
            "counts",
        ),
        ({"read_count": CT * 4, "cross-mapped": CT.map(lambda _: "N")}, "counts"),
    ],
)
@pytest.mark.parametrize("sheet", [SHEET, None])
def test_firehose(read_files, quantities, scale, sheet):
    dataset = read_files(two_headers(quantities), sheet)
    np.testing.assert_array_equal(dataset.values[IDS], CT * 4)
    assert list(dataset.genes["symbol"]) == ["?|1", "IL6", "TNF"]
    assert dataset.provenance["scale"][0] == scale


def test_unknown_quantities_are_named(read_files):
    with pytest.raises(InputError, match=r"2 columns for each sample \('call', 'signal'\)"):
        read_files(two_headers({"signal": CT, "call": CT}), SHEET)
