"""One small cohort, saved in the ways that people save it, must always read the same."""

import gzip
import lzma
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genequorum.errors import InputError
from genequorum.source import packing
from genequorum.source.local import grid
from genequorum.source.paths import local_files
from genequorum.source.read import read_source
from genequorum.source.tables import read_text_table
from genequorum.study.data import Source
from genequorum.study.remote import Services

IDS = ["1-a", "2-a", "3-b", "4-b"]
VALUES = pd.DataFrame(
    [[0, 12.5, 1300, 7], [1234.25, 3, 0, 88], [5, 6, 7, 20000], [9, 8, 7, 6], [1, 1, 2, 3]],
    index=["TP53", "MARCH1", "SEPT2", "EGFR", "KRAS"],
    columns=IDS,
    dtype=float,
).rename_axis("gene")
SAMPLES = "sample,group\n4-b,Tumeur épaisse\n1-a,None\n2-a,None\n3-b,Tumeur épaisse\n"
CSV, TSV = VALUES.to_csv(), VALUES.to_csv(sep="\t")


@pytest.fixture
def read(read_files):
    return lambda values, samples=SAMPLES, **options: read_files(values, samples, **options)


def feature_counts():
    table = VALUES.rename(columns=lambda name: f"/data/run/{name}.sorted.bam")
    for name, value in {"Length": 900, "Strand": "+;+", "Start": "1;11", "Chr": 1}.items():
        table.insert(0, name, value)
    return '# Program:featureCounts; Command:"featureCounts" "-a"\n' + table.to_csv(sep="\t")


SAVED = {
    "tabs": TSV,
    "gzip without the ending": gzip.compress(TSV.encode()),
    "xz": lzma.compress(TSV.encode()),
    "byte-order mark and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "UTF-16": TSV.encode("utf-16"),
    "decimal commas": VALUES.to_csv(sep=";", decimal=","),
    "thousands commas": VALUES.map("{:,}".format).to_csv(),
    "quoted": VALUES.to_csv(quoting=1),
    "spaces after commas": CSV.replace(",", ", "),
    "trailing separators": CSV.replace("\n", ",,\n") + ",,,,,,\n",
    "title": "Counts of May\n\n" + CSV,
    "totals": CSV + "Total,1,2,3,4\n",
    "transposed": VALUES.T.to_csv(),
    "row numbers": VALUES.reset_index().to_csv(),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "R's short header": VALUES.to_csv(sep="\t", index_label=False),
    "R's default": VALUES.to_csv(sep=" ", index_label=False, quoting=2),
    "R's dotted names": VALUES.rename(columns=lambda name: "X" + name.replace("-", ".")).to_csv(),
    "featureCounts": feature_counts(),
    "HTSeq tallies": TSV + "__no_feature\t9\t9\t9\t9\n__ambiguous\t1\t1\t1\t1\n",
    "GCT": "#1.2\n5\t4\n" + VALUES.assign(Description="a gene").to_csv(sep="\t"),
    "Parquet": VALUES.to_parquet(),
}


@pytest.mark.parametrize("form", SAVED)
def test_expression_table_reads_the_same(read, form):
    dataset = read(SAVED[form])
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)
    assert list(dataset.samples["group"]) == ["None"] * 2 + ["Tumeur épaisse"] * 2
    assert not dataset.dropped


def test_parquet_numbers_are_read_as_stored(read):
    stored = (VALUES / 7).astype("float32")
    np.testing.assert_array_equal(read(stored.to_parquet()).values, stored.astype(float))
    mixed = read(stored.assign(**{"4-b": ["ND", "1", "2", "3", "4"]}).to_parquet())
    assert mixed.undetected["4-b"].tolist() == [True, False, False, False, False]


def test_local_readers_load_no_http_client():
    code = "import sys, genequorum.cohort.read; sys.exit('requests' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_workbook(read):
    dataset = read(lambda path: VALUES.to_excel(path, startrow=2, startcol=1), name="values.xlsx")
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)


def test_h5ad_brings_its_own_tables_and_prefers_counts(read):
    import anndata
    from scipy.sparse import csr_matrix

    content = anndata.AnnData(
        np.log1p(VALUES.T.to_numpy()),
        obs=pd.DataFrame({"group": pd.Categorical(["a", None, "b", "b"])}, IDS),
        var=pd.DataFrame({"gene_name": list("ABCDE"), "symbol": list("ABCDE")}, list(VALUES.index)),
        layers={"counts": csr_matrix(VALUES.T)},
    )
    dataset = read(content.write_h5ad, None, name="values.h5ad")
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)
    assert list(dataset.samples["group"]) == ["a", "", "b", "b"]
    assert list(dataset.genes["symbol"]) == list("ABCDE")


def test_folder_of_htseq_files(tmp_path):
    for at, name in enumerate(IDS):
        counts = VALUES[name].iloc[:: (-1) ** at].to_csv(sep="\t", header=False)
        (tmp_path / f"{name}.htseq.counts").write_text(counts + "__no_feature\t5\n")
    (tmp_path / "samples.csv").write_bytes(SAMPLES.encode())
    source = Source(expression=tmp_path, samples=tmp_path / "samples.csv")
    dataset = read_source(source, Services())
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)
    assert len(local_files(source)) == len(dataset.provenance["sha256"]) == 5


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_sample_table_encodings(read, encoding):
    assert read(CSV, SAMPLES.encode(encoding)).samples["group"]["3-b"] == "Tumeur épaisse"


def test_sample_ids_may_be_in_a_later_column_or_lose_their_zeros(read):
    later = read(CSV, "group,run\na,1-a\na,2-a\nb,3-b\nb,4-b\n")
    assert list(later.samples["group"]) == list("aabb")
    padded = read("gene,001,002,010\nA,1,2,3\nB,4,5,6\n", "id,group\n10,c\n1,a\n2,b\n")
    assert list(padded.samples["group"]) == list("abc")


def test_unmatched_samples_are_listed(read):
    dataset = read(CSV, SAMPLES.replace("4-b", "5-c"))
    assert list(dataset.values.columns) == IDS[:3]
    assert "not in the sample table" in dataset.dropped["4-b"]
    assert "no expression values" in dataset.dropped["5-c"]


def test_a_patients_row_describes_the_tumour_and_never_the_normal(read):
    aliquots = ["TCGA-05-0001-01A-01R-1107-07", "TCGA-05-0001-11A", "TCGA-05-0002-01A"]
    table = f"gene,{','.join(aliquots)}\nA,1,2,3\nB,4,5,6\n"
    dataset = read(table, "case,stage\nTCGA-05-0001,I\nTCGA-05-0002,II\n")
    assert dataset.samples["stage"].to_dict() == {aliquots[0]: "I", aliquots[2]: "II"}
    assert list(dataset.dropped) == [aliquots[1]]


@pytest.mark.parametrize("cell", ["", "?", "NA", "n/a", " NaN ", "#N/A"])
def test_missing_cells(read, cell):
    values = read(CSV.replace("12.5", cell)).values
    assert values.isna().sum().sum() == 1
    assert np.isnan(values.loc["TP53", "2-a"])


@pytest.mark.parametrize(("row", "merged"), [("1,2,3,4", [10] * 4), ("1,2,3,4.5", [5, 5, 5, 5.25])])
def test_repeated_genes_are_added_if_counts_and_else_averaged(read, row, merged):
    dataset = read(f"{CSV}EGFR,{row}\n")
    assert list(dataset.values.loc["EGFR"]) == merged
    assert list(dataset.genes.index) == list(VALUES.index)


@pytest.mark.parametrize("date", ["1-Mar", "2021-09-02", "44441", "3/1/2018"])
@pytest.mark.parametrize("transposed", [False, True])
def test_genes_that_became_dates_are_left_out_and_listed(read, date, transposed):
    spoilt = VALUES.rename(index={"MARCH1": date})
    dataset = read((spoilt.T if transposed else spoilt).to_csv())
    pd.testing.assert_frame_equal(dataset.values, VALUES.drop("MARCH1"), check_names=False)
    assert f"into dates: {date!r}" in dataset.notes[0]


REFUSED = [
    (VALUES.set_axis([f"{day}-Mar" for day in "12345"]).to_csv(), SAMPLES, "named by dates"),
    (CSV.replace("88.0", "8o"), SAMPLES, r"line 3, column 5 \('4-b'\): '8o' is not"),
    (CSV.replace("88.0", "-Inf"), SAMPLES, "line 3, column 5 .* not a finite number"),
    (CSV[:-9], SAMPLES, "line 6 has fewer"),
    (CSV.replace("88.0", "88,5"), SAMPLES, "line 3 has 6 cells"),
    (CSV.replace("EGFR", '"EGFR'), SAMPLES, "line 5 opens a quote"),
    (gzip.compress(CSV.encode())[:-12], SAMPLES, "cut off"),
    ("gene\ta\tb\nA\t1.234\t12\nB\t3\t45.678\n", None, "'1.234' could have a decimal mark"),
    ("gene\ta\tb\nA\t1,234\t12\nB\t3\t45,678\n", None, "'1,234' could have a decimal mark"),
    (VALUES.to_csv(index=False), SAMPLES, "Put the gene ids in its first column"),
    ("S1,S2,S3\n5,6,7\n8,9,4\n1,2,3\n", None, "starts with the sample 'S1'"),
    (CSV.replace("2-a", "1-a"), SAMPLES, "more than one sample called '1-a'"),
    (CSV, SAMPLES + "1-a,other\n", "lines 3 and 6 both describe sample '1-a'"),
    (CSV, "id,group\nS1,a\nS2,b\n", "Only 0 sample ids match .*'1-a'.*'S1'"),
    ("", SAMPLES, "is empty"),
    ("gene,a,b\n", SAMPLES, "only one row"),
    ("<!DOCTYPE html>\n<p>Not found</p>", SAMPLES, "web page"),
    (gzip.compress(b"X\n\0\0\0\3\0\4\2\2\0\3\5\0\0\0\0\5UTF-8\0\0\2"), SAMPLES, "is damaged"),
    (bytes(range(32)) * 9, SAMPLES, "known format"),
]


@pytest.mark.parametrize(("expression", "samples", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_bad_input_names_its_cause(read, expression, samples, message):
    with pytest.raises(InputError, match=message):
        read(expression, samples)


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 5)
    monkeypatch.setattr(grid, "MAX_CELLS", 20)
    with pytest.raises(InputError, match="past the limit"):
        read(CSV)


def test_size_limit_of_packed_files(read, monkeypatch):
    monkeypatch.setattr(packing, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(gzip.compress(CSV.encode() * 100))


def test_blocks_do_not_change_the_result(read, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 7)
    pd.testing.assert_frame_equal(read(SAVED["decimal commas"]).values, VALUES, check_names=False)


ONE_TABLE = """Patient Id,age,smoker,ward,outcome
P1,61,yes,1,ill
P2,?,No,1,well
P3,45,,2,ill
P4,52,no ,2,well
P5,70,no,2,well
"""


def test_one_table_keeps_label_ids_and_reserved_columns_out_of_the_features(read):
    dataset = read(ONE_TABLE, None, label="Outcome", reserved=["ward"])
    assert list(dataset.values.index) == ["age", "smoker=no", "smoker=yes"]
    expected = [[61, np.nan, 45, 52, 70], [0, 1, np.nan, 1, 1], [1, 0, np.nan, 0, 0]]
    np.testing.assert_array_equal(dataset.values, expected)
    assert dataset.samples.loc["P3"].to_dict() == {
        "Patient Id": "P3",
        "Outcome": "ill",
        "ward": "2",
    }


def test_misspelt_label(read):
    with pytest.raises(InputError, match="Did you mean 'outcome'"):
        read(ONE_TABLE, None, label="outcom")


def test_headerless_nominal_table(read):
    dataset = read("1,0,3\n1,?,2\n2,1,3\n", None, label="1", nominal=True)
    assert list(dataset.samples["1"]) == ["1", "1", "2"]
    assert list(dataset.values.index) == ["column 2=0", "column 2=1", "column 3=2", "column 3=3"]
    np.testing.assert_array_equal(dataset.values.iloc[0], [1, np.nan, 0])


def test_numeric_gene_ids_across_the_top_are_a_header(read):
    values = VALUES.set_axis(["7157", "55016", "4735", "1956", "3845"]).rename_axis(columns="run")
    text = values.T.to_csv()
    for dataset in (read(text), read(text, None, features=["7157"])):
        pd.testing.assert_frame_equal(dataset.values, values, check_names=False)


def test_a_blank_line_under_a_narrow_header(read):
    assert read(",a,b\n\nA,1,2\nB,3,4\nC,5,6\n", None).values["b"].tolist() == [2, 4, 6]


def test_label_in_a_row(read):
    dataset = read(CSV + "class,a,a,b,b\n", None, label="class")
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)
    assert list(dataset.samples["class"]) == list("aabb")


def test_a_single_new_sample(read):
    one = VALUES[["2-a"]]
    for text in (one.to_csv(), one.T.to_csv(), one.to_csv(sep="\t", index_label=False)):
        pd.testing.assert_frame_equal(read(text, None).values, one, check_names=False)
    bare = read(one.to_csv(header=False), None, name="2-a.txt")
    pd.testing.assert_frame_equal(bare.values, one, check_names=False)


def test_a_models_features_settle_orientation_and_categories(read):
    features = ["age", "smoker=no", "smoker=yes"]
    values = read("age,smoker\n50,YES\n", None, features=features).values
    assert values["row 1"].to_dict() == {"age": 50, "smoker=no": 0, "smoker=yes": 1}
    wide = read(VALUES.iloc[:2].rename_axis("").to_csv(), None, features=["TP53"])
    assert list(wide.values.columns) == IDS


cell = st.text('ab é字,;"\n1.', max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=6), st.sampled_from(",\t;"))
def test_any_quoted_text_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("text") / "table"
    pd.DataFrame(rows, columns=["id", "a", "b"]).to_csv(path, sep=separator, index=False, quoting=1)
    expected = [[" ".join(text.split()) for text in row] for row in rows]
    assert read_text_table(path).to_numpy().tolist() == expected


def test_a_sample_that_was_commented_out_is_left_out(read):
    dataset = read(
        VALUES.set_axis([*"ABCD"], axis=1).to_csv(), "sample,group\nA,x\n#B,x\nC,y\nD,y\n"
    )
    assert list(dataset.values) == [*"ACD"]


def test_a_patient_row_is_found_at_the_foot_of_a_table(read):
    genes = pd.DataFrame(np.random.default_rng(0).poisson(90, (60, 4)), columns=IDS)
    text = genes.rename(index="G{}".format).to_csv() + "group,a,b,a,b\npatient,1,1,2,2\n"
    dataset = read(text, None, label="group")
    assert list(dataset.samples["patient"]) == [*"1122"] and len(dataset.values) == 60


@pytest.mark.parametrize("failed", [99, 999])
def test_a_failed_well_is_not_averaged_with_a_good_one(read, failed):
    wide = read(f"gene,A,B\nG1,25,26\nG1,{failed},28\nG2,20,21\nG3,22,23\n", None)
    wells = [f"{s},G1,{ct}" for s, ct in zip("AABB", [25, failed, 26, 28], strict=True)]
    long = read("\n".join(["Sample Name,Target Name,CT", *wells, "A,G2,20", "B,G2,21"]), None)
    assert list(wide.values.loc["G1"]) == list(long.values.loc["G1"]) == [25, 27]


@pytest.mark.parametrize("samples", [SAMPLES, None])
def test_a_gcts_rows_about_samples_are_no_genes(read, samples):
    table = pd.concat([pd.DataFrame([[*"abab"], [0, 1, 0, 1]], ["tissue", "cured"], IDS), VALUES])
    table.insert(0, "reads", 7)
    text = "#1.3\n5\t4\t1\t2\n" + table.rename_axis("id").to_csv(sep="\t")
    dataset = read(text, samples, label="group" if samples else "tissue")
    pd.testing.assert_frame_equal(dataset.values, VALUES, check_names=False)
