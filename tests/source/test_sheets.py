"""Sample sheets that users already have."""

import numpy as np
import pandas as pd
import pytest
from loopback.geo import series_matrix

from genequorum.errors import InputError
from genequorum.source.gdc import clinical

IDS = [f"GSM100{number}" for number in range(4)]
COUNTS = pd.DataFrame(np.random.default_rng(0).integers(0, 900, (3, 4)), list("XYZ"), IDS)
LANES = pd.DataFrame({"sample": IDS, "group": list("aabb"), "age": "50"}).loc[[0, 1, 2, 3] * 4]
LANES = LANES.assign(fastq_1=[f"lane{number}.fq.gz" for number in range(16)]).reset_index(drop=True)


@pytest.fixture
def read(read_files):
    def read(sheet, values=COUNTS, label="group", **options):
        text = sheet if isinstance(sheet, str | bytes) else sheet.to_csv(index=False)
        return read_files(values.to_csv(), text, label=label, **options)

    return read


@pytest.mark.parametrize("ids", ["sample", "Sample Name", "GEO_Accession (exp)"])
@pytest.mark.parametrize("named", ["{}", "{}_treated", "{}.sorted.bam"])
def test_rows_for_lanes_and_runs_are_merged(read, ids, named):
    sheet = LANES.rename(columns={"sample": ids}).iloc[:, ::-1]
    dataset = read(sheet, COUNTS.rename(columns=named.format))
    assert dataset.samples["group"].to_dict() == dict(zip(IDS, "aabb", strict=True))
    assert (dataset.values == COUNTS).all(axis=None)
    assert dataset.samples["fastq_1"].iloc[0].startswith("lane0.fq.gz; lane4.fq.gz")
    assert list(dataset.provenance["conflicts"]) == ["fastq_1"]


def test_blanks_and_spellings_are_no_disagreement(read):
    sheet = LANES.copy()
    sheet.loc[[0, 5, 6], "group"] = "", "NA", "B "
    assert list(read(sheet).samples["group"]) == list("aabb")


@pytest.mark.parametrize(("column", "reserved"), [("group", []), ("age", ["Age"]), ("patient", [])])
def test_repeats_must_agree_in_what_the_study_uses(read, column, reserved):
    sheet = LANES.assign(patient=LANES["sample"].str[-1] + "p")
    sheet.loc[5, column] = "other"
    with pytest.raises(InputError, match=f"lines 3 and 7 .* 'GSM1001', and differ in '{column}'"):
        read(sheet, reserved=reserved)


@pytest.mark.parametrize("names", [IDS, list("pqrs"), ["lib1", "lib2", "lib3", "lib4"]])
def test_a_series_matrix_by_accession_title_or_description(read, names):
    cells = [[f"group: {name}" for name in "aabb"]]
    matrix = series_matrix("GSE1", "GPL1", COUNTS[:0], cells, list("pqrs")).replace(
        b"!Sample_platform", b"!Sample_description\tlib1\tlib2\tlib3\tlib4\n!Sample_platform"
    )
    dataset = read(matrix, COUNTS.set_axis(names, axis="columns").iloc[:, ::-1])
    assert dataset.samples["group"].to_dict() == dict(zip(names, "aabb", strict=True))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("thca_clinical_dotted.2025", "diagnoses.ajcc_pathologic_stage"),
        ("lusc_clinical_flat.2021", "ajcc_pathologic_stage"),
        ("lusc_clinical_flat.2020", "ajcc_pathologic_stage"),
    ],
)
def test_real_gdc_clinical_tables(read, shared, name, column):
    path = shared / "gdc" / f"{name}.tsv.gz"
    stages = clinical.describe_patients(clinical.read_clinical(path), None)[0]["stage"]
    stages = stages[stages != ""].rename("{}-01A".format)
    dataset = read(path.read_bytes(), pd.DataFrame(5, list("XYZ"), stages.index), column)
    assert len(stages) > 130
    assert dataset.samples[column].to_dict() == stages.to_dict()


@pytest.mark.parametrize(
    "text",
    [
        "4 2 1\n# ALL AML\nAML ALL ALL AML\n",
        "4\t2\t1\r\n#AML\tALL\r\n0\t1\t1\t0\r\n",
        "4 2 1\n# AML ALL\nm l\nl m",
    ],
)
def test_cls_labels_follow_the_order_of_the_columns(read, text):
    dataset = read(text, COUNTS.iloc[:, ::-1], "class")
    assert dataset.samples["class"][IDS[::-1]].tolist() == ["AML", "ALL", "ALL", "AML"]


def test_a_cls_of_numbers(read):
    assert list(read("#numeric\n#dose\n1 2 4.5 8\n", label="dose").samples["dose"])[2] == "4.5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4 2 1\n# A B\n1 1 0 0\n", "GenePattern and GSEA would disagree"),
        ("4 2 1\n# A B\nA A B\n", "announces 4 samples"),
        ("3 2 1\n# A B\nA A B\n", "has 3 labels, but .* has 4 samples"),
    ],
)
def test_a_doubtful_cls_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, label="class")
