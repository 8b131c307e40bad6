import gzip
import io

import numpy as np
import pandas as pd
import pytest
from loopback import geo
from pandas.testing import assert_frame_equal

from genequorum.errors import InputError
from genequorum.source.annotation import annotate
from genequorum.source.fetch import fetch_all
from genequorum.source.geo.read import read_geo
from genequorum.source.geo.soft import is_series_matrix
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, GeoSource

pytest_plugins = ["loopback.fixtures"]

A = pd.DataFrame(
    [[5, 6, 7], [8, 9, 10], [4, np.nan, 4.5], [6, 6, 6], [7, 7, 7.5]],
    index=["7157", "007", "NA", "p4", "p5"],
    columns=["GSM1", "GSM2", "GSM3"],
    dtype=float,
)
A_SYMBOLS = {"7157": "EGFR", "007": "EGFR", "NA": "TP53", "P4": "SNX3///NR2E1", "p5": ""}
B = pd.DataFrame([[3.0, 4.0], [11, 12], [5, 5]], index=["x", "y", "z"], columns=["GSM8", "GSM9"])
B_SYMBOLS = {"x": "TP53", "y": "EGFR", "z": "KRAS"}


def load(services, **settings):
    source = GeoSource(**settings)
    fetch_all([Source(geo=source)], Enrichment(), services)
    return read_geo(source, services)


@pytest.fixture
def site(server):
    a = geo.series_matrix("GSE10072", "GPL96", A, [["Tissue: lung"] * 3])
    b = geo.series_matrix("GSE7", "GPL1261", B, [["tissue: colon"] * 2])
    geo.add_series(server, "GSE10072", {"GPL96": a})
    geo.add_series(server, "GSE7", {"GPL1261": b})
    geo.add_platform(server, "GPL96", A_SYMBOLS)
    geo.add_platform(server, "GPL1261", B_SYMBOLS, curated=False, column="GENE_SYMBOL")
    return server


def test_an_accession_is_downloaded_once_and_annotated(site, services):
    dataset = load(services, series="gse10072")
    assert "/geo/series/GSE10nnn/GSE10072/matrix/" in site.log
    assert_frame_equal(dataset.values, A)
    assert list(dataset.genes["symbol"]) == ["EGFR", "EGFR", "TP53", "SNX3 /// NR2E1", ""]
    assert list(annotate(dataset, None, services).values.index) == ["007", "NA", "p4", "p5"]
    assert len(annotate(dataset, None, services, collapse=False).values) == 5
    site.log.clear()
    assert_frame_equal(load(services, series="GSE10072").values, A)
    assert site.log == []


def test_platforms_merge_on_symbols_with_the_series_recorded(site, services):
    dataset = annotate(load(services, series=["GSE10072", "GSE7"]), None, services)
    assert sorted(dataset.values.index) == ["EGFR", "TP53"]
    assert list(dataset.values.loc["EGFR"]) == [8, 9, 10, 11, 12]
    assert list(dataset.samples["series"]) == ["GSE10072"] * 3 + ["GSE7"] * 2
    assert list(dataset.samples["Tissue"]) == ["lung"] * 3 + ["colon"] * 2


def test_one_platform_merges_on_probes_and_shared_samples_count_once(site, services):
    more = A.iloc[:0:-1, 1:].rename(columns={"GSM2": "GSM4"})
    geo.add_series(site, "GSE5", {"GPL96": geo.series_matrix("GSE5", "GPL96", more)})
    values = load(services, series=["GSE10072", "GSE5"]).values
    assert_frame_equal(values, A.iloc[1:].assign(GSM4=A["GSM2"]))


@pytest.mark.parametrize(("values", "scale"), [(2**B, "unlogged"), (B - 5, "centred")])
def test_series_on_different_scales_are_refused(site, services, values, scale):
    geo.add_series(site, "GSE7", {"GPL1261": geo.series_matrix("GSE7", "GPL1261", values)})
    with pytest.raises(InputError, match=f"GSE10072-GPL96 holds log values; .* holds {scale}"):
        load(services, series=["GSE10072", "GSE7"])


def test_a_series_on_several_platforms_needs_a_choice(site, services):
    matrices = {p: geo.series_matrix("GSE9", p, v) for p, v in [("GPL96", A), ("GPL1261", B)]}
    geo.add_series(site, "GSE9", matrices)
    with pytest.raises(InputError, match=r"GPL1261, GPL96. Set `platform`"):
        load(services, series="GSE9")
    assert_frame_equal(load(services, series="GSE9", platform="GPL1261").values, B)
    merged = load(services, series="GSE9", platform=["GPL96", "GPL1261"])
    assert set(merged.samples["series"]) == {"GSE9-GPL96", "GSE9-GPL1261"}


def test_an_rna_seq_series_gets_ncbi_counts(server, services):
    geo.add_series(server, "GSE3", {"GPL5": geo.series_matrix("GSE3", "GPL5", A.iloc[:0])})
    with pytest.raises(InputError, match=r"NCBI has no human RNA-seq counts.*supplementary"):
        load(services, series="GSE3")
    counts = pd.DataFrame({"GSM3": [1, 2], "GSM1": [3, 4]}, index=[7157, 1956])
    geo.add_counts(server, "GSE3", counts)
    geo.add_human_genes(server, [(1956, "EGFR", "protein-coding", ""), (7157, "TP53", "ncRNA", "")])
    dataset = load(services, series="GSE3")
    assert dataset.values.to_dict("list") == {"GSM1": [3, 4], "GSM3": [1, 2]}
    assert list(dataset.genes.loc["1956"]) == ["EGFR", "protein_coding"]
    assert list(dataset.dropped) == ["GSM2"]


@pytest.mark.parametrize(("fault", "message"), [("html", "web page"), ("short", "cut off")])
@pytest.mark.parametrize(
    "path",
    ["/geo/series/GSEnnn/GSE7/matrix/GSE7_series_matrix.txt.gz", "/ncbi/query/acc.cgi"],
)
def test_a_bad_reply_with_status_200_is_never_cached(site, services, path, fault, message):
    site.faults[path] = [fault] * services.attempts
    with pytest.raises(InputError, match=message):
        load(services, series="GSE7")
    assert list(load(services, series="GSE7").genes["symbol"]) == list(B_SYMBOLS.values())


def test_unknown_accessions_and_platforms_without_symbols(site, services):
    with pytest.raises(InputError, match="GEO has no series matrix for GSE404"):
        load(services, series="GSE404")
    geo.add_platform(site, "GPL1261", B_SYMBOLS, column="SEQUENCE")
    assert "has no gene symbols" in load(services, series="GSE7").notes[0]


def test_a_platform_without_a_table_is_a_note(site, services, tmp_path):
    record = b"^PLATFORM = GPL1261\n!Platform_title = Simulated\n!Platform_data_row_count = 0\n"
    site.files["/ncbi/query/acc.cgi?targ=self&acc=GPL1261&form=text&view=full"] = record
    (given := tmp_path / "GPL1261.soft").write_bytes(record)
    for annotation in (None, given):
        dataset = load(services, series="GSE7", annotation=annotation)
        assert_frame_equal(dataset.values, B)
        assert "no table of probes for GPL1261" in dataset.notes[0]
    given.write_bytes(record.replace(b"= 0", b"= 45101"))
    with pytest.raises(InputError, match="cut off"):
        load(services, series="GSE7", annotation=given)


def test_repeated_probes_are_averaged(services, tmp_path):
    path = tmp_path / "matrix.txt"
    path.write_bytes(geo.series_matrix("GSE1", "GPL96", A.rename(index={"NA": "007"})))
    dataset = load(services, series=path)
    assert list(dataset.values.index) == ["7157", "007", "p4", "p5"]
    assert list(dataset.values.loc["007"]) == [6, 9, 7.25]
    assert "'007'" in dataset.notes[0]


def test_a_local_matrix_uses_the_network_only_on_request(site, services, tmp_path):
    path = tmp_path / "matrix.txt"
    path.write_bytes(geo.series_matrix("GSE10072", "GPL96", A))
    geo.add_human_genes(site, [(7157, "TP53", "protein-coding", "")])
    assert set(load(services, series=path).genes["symbol"]) == {""}
    assert site.log == []
    services = services.model_copy(update={"annotation": True})
    assert annotate(load(services, series=path), None, services).genes["symbol"]["007"] == "EGFR"


def test_a_matrix_given_as_the_expression_file_gets_its_platform_too(site, services, tmp_path):
    (tmp_path / "matrix.txt").write_bytes(geo.series_matrix("GSE10072", "GPL96", A))
    geo.add_human_genes(site, [(7157, "TP53", "protein-coding", "")])
    source = Source(expression=tmp_path / "matrix.txt")
    services = services.model_copy(update={"annotation": True})
    fetch_all([source], Enrichment(), services)
    assert read_source(source, services).genes["symbol"]["007"] == "EGFR"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        gzip.compress,
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\t\t\r\n").replace(b'"', b""),
    ],
)
def test_shifted_characteristics_and_titles(tmp_path, services, saved):
    lines = [
        ["age: 50", "stage: II", "Age: 7"],
        ["stage: I", "", "time: 10:30"],
        ["title: Dr", "free\rtext", "time: noon"],
    ]
    titles = ["lung Control 1", "lung control 2", "lung Treated 1"]
    path = tmp_path / "matrix"
    path.write_bytes(saved(geo.series_matrix("GSE1", "GPL1", A, lines, titles)))
    assert is_series_matrix(path)
    dataset = load(services, series=path, from_title={"group": r"lung (\w+)"})
    assert_frame_equal(dataset.values, A)
    assert dataset.samples.iloc[:, 4:].to_dict("list") == {
        "age": ["50", "", "7"],
        "stage": ["I", "II", ""],
        "title (characteristic)": ["Dr", "", ""],
        "characteristics": ["", "free text", ""],
        "time": ["", "", "10:30"],
        "time (2)": ["", "", "noon"],
        "group": ["Control", "control", "Treated"],
    }


@pytest.mark.parametrize(
    ("name", "shape", "column", "label"),
    [
        ("GSE14520-GPL571", (22_268, 43), "Individual", "03-212B"),
        ("GSE117751", (458, 42), "diagnosis", "None"),
        ("GSE17215", (22_277, 6), "agent", "salinomycin"),
        ("GSE285754", (757, 18), "ev cell line", "n/a"),
        ("GSE42872", (33_297, 6), "title", "A375 cells 24h Control rep1"),
    ],
)
def test_real_matrices(shared, services, name, shape, column, label):
    path = next((shared / "geo").glob(f"{name}_*"))
    dataset = annotate(load(services, series=path), None, services)
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    table = io.BytesIO(text.partition(b"_table_begin")[2])
    expected = pd.read_csv(table, sep="\t", comment="!", index_col=0)
    assert dataset.values.shape == shape
    np.testing.assert_array_equal(dataset.values, expected)
    assert list(dataset.samples.index) == list(expected.columns)
    assert label in set(dataset.samples[column])
    assert ("ABCB1" in set(dataset.genes["symbol"])) == (name == "GSE117751")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("GSE52778_series_matrix.txt", "empty table.*series: GSE52778"),
        ("GSE99709_series_matrix.txt.gz", "empty table.*supplementary"),
        ("beer2002_luad.expr.tsv.gz", "not a GEO series matrix"),
    ],
)
def test_real_files_without_series_values(shared, services, name, message):
    with pytest.raises(InputError, match=message):
        load(services, series=shared / "geo" / name)
