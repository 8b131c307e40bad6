"""Carts, GDCdata folders and each generation of the portal's tables."""

import gzip
import io
import json
import tarfile

import pandas as pd
import pytest
from loopback.simulated import COUNTS, EXPECTED, SAMPLES, project
from pandas.testing import assert_frame_equal

from genequorum.errors import InputError
from genequorum.source.gdc import clinical
from genequorum.source.gdc.catalogue import from_hit, read_metadata, read_sample_sheet
from genequorum.source.gdc.download import fetch_gdc
from genequorum.source.gdc.read import read_gdc
from genequorum.study.remote import GdcSource

pytest_plugins = ["loopback.fixtures"]

GDC = project()
CLINICAL = (
    "cases.submitter_id\tdiagnoses.diagnosis_is_primary_disease\tdiagnoses.ajcc_pathologic_stage\n"
    "TCGA-AA-0001\tfalse\tStage IV\nTCGA-AA-0001\ttrue\tStage IA\nTCGA-AA-0001\ttrue\tStage IA\n"
    "TCGA-AA-0002\ttrue\tStage IIIC1\nTCGA-AA-0003\ttrue\t'--\nTCGA-AA-0003\tfalse\tStage II\n"
)
GROUPS = ["Stage I"] * 3 + ["Normal", "Stage III", "", ""]


@pytest.fixture
def cart(tmp_path):
    for file_id, hit in GDC.files.items():
        path = tmp_path / "my cart" / file_id / hit["file_name"]
        path.parent.mkdir(parents=True)
        path.write_bytes(GDC.content(file_id))
    return tmp_path / "my cart"


def write_metadata(folder):
    entries = [
        {key: hit[key] for key in ("file_id", "file_name", "md5sum")}
        | {"associated_entities": [{"entity_submitter_id": GDC.barcodes[file_id]}]}
        for file_id, hit in GDC.files.items()
    ]
    (folder / "metadata.cart.2026-01-01.json").write_text(json.dumps(entries))
    return folder / "metadata.cart.2026-01-01.json"


def write_sheet(folder, rename=lambda name: name):
    names = [rename(hit["file_name"]) for hit in GDC.files.values()]
    columns = {"File Name": names, "Case ID": SAMPLES.index.str[:12]}
    sheet = pd.DataFrame({**columns, "Sample ID": SAMPLES.index.str[:16]})
    sheet.to_csv(folder / "gdc_sample_sheet.2026-01-01.tsv", sep="\t", index=False)


def test_a_cart_with_its_tables_needs_no_network(cart, server, services):
    write_metadata(cart), write_sheet(cart), (cart / "clinical.tsv").write_text(CLINICAL)
    source = GdcSource(project="TCGA-TEST", folder=cart)
    fetch_gdc(source, services)
    dataset = read_gdc(source, services)
    assert server.log == []
    assert len(source.local_files()) == len(GDC.files) + 3
    assert_frame_equal(dataset.values, EXPECTED)
    assert list(dataset.samples["stage_group"]) == GROUPS
    assert list(dataset.samples["is_ffpe"]) == list(SAMPLES["is_ffpe"][EXPECTED.columns])


def test_a_cart_is_read_from_its_archive(tmp_path, services):
    archive = tmp_path / "gdc_download.tar.gz"
    archive.write_bytes(GDC.archive(list(GDC.files)[::-1]))
    source = GdcSource(folder=archive, metadata=write_metadata(tmp_path))
    dataset = read_gdc(source, services)
    assert_frame_equal(dataset.values, EXPECTED)
    assert "No stage is known" in dataset.notes[0]
    archive.write_bytes(archive.read_bytes()[:-900])
    with pytest.raises(InputError, match="cut off"):
        read_gdc(source, services)


def test_a_gdcdata_folder_is_described_by_the_api(cart, server, services):
    server.apis["/gdc/"] = gdc = project()
    first = next(cart.rglob(next(iter(GDC.files.values()))["file_name"]))
    first.rename(first.with_name("stray.star_gene_counts.tsv"))
    with pytest.raises(InputError, match="Give `project`"):
        read_gdc(GdcSource(folder=cart), services)
    source = GdcSource(project="TCGA-TEST", folder=cart)
    fetch_gdc(source, services)
    dataset = read_gdc(source, services)
    assert gdc.served == []
    assert_frame_equal(dataset.values, EXPECTED.iloc[:, 1:])
    assert "is not in" in dataset.dropped[EXPECTED.columns[0]]
    assert "do not list" in dataset.dropped["stray.star_gene_counts.tsv"]


def test_htseq_files_and_repeated_sample_ids(tmp_path, services):
    def htseq(name):
        return name.partition(".")[0] + ".htseq.counts.gz"

    for file_id, hit in GDC.files.items():
        text = COUNTS[GDC.barcodes[file_id]].to_csv(sep="\t", header=False) + "__no_feature\t9\n"
        (tmp_path / htseq(hit["file_name"])).write_bytes(gzip.compress(text.encode()))
    write_sheet(tmp_path, htseq)
    values = read_gdc(GdcSource(folder=tmp_path), services).values
    assert list(values.columns[:2]) == ["TCGA-AA-0001-01A", "TCGA-AA-0001-01A_2"]
    assert sorted(values.T.to_numpy().tolist()) == sorted(EXPECTED.T.to_numpy().tolist())


@pytest.mark.parametrize(
    ("describe", "message"), [(write_metadata, "MD5"), (write_sheet, "different genes")]
)
def test_a_cut_off_count_file_is_refused(cart, services, describe, message):
    describe(cart)
    path = next(cart.rglob(next(iter(GDC.files.values()))["file_name"]))
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-5]))
    with pytest.raises(InputError, match=message):
        read_gdc(GdcSource(folder=cart), services)


@pytest.mark.parametrize(
    ("stage", "group"),
    [("Stage IA", "I"), ("stage ib", "I"), ("IIIC", "III"), ("Stage IIA2", "II"), ("IVB", "IV")]
    + [(f"Stage {stage}", "III") for stage in ("IIID", "IIIAi", "IIIAii", "IIIA1ii")]
    + [(stage, "") for stage in ("Stage 0is", "Stage IS", "Stage X", "Stage Tis", "I/II NOS", "")],
)
def test_substages_fold(stage, group):
    assert clinical.stage_group(stage) == (group and f"Stage {group}")


def test_a_pooled_file_is_nobodys_and_bone_marrow_is_a_primary_tumour(cart, services):
    names = [hit["file_name"] for hit in GDC.files.values()][:3]
    marrow = "Primary Blood Derived Cancer - Bone Marrow"
    rows = [
        (names[0], "P1, P2", "P1-a, P2-a", "Primary Tumor, Primary Tumor"),
        (names[1], "P3, P3", "P3-a, P3-b", "Primary Tumor, Primary Tumor"),
        (names[2], "P4", "P4-a", marrow),
    ]
    sheet = pd.DataFrame(rows, columns=["File Name", "Case ID", "Sample ID", "Sample Type"])
    sheet.to_csv(cart / "gdc_sample_sheet.tsv", sep="\t", index=False)
    dataset = read_gdc(GdcSource(folder=cart), services)
    assert dataset.samples["patient"].to_dict() == {"P3-a": "P3", "P4-a": "P4"}
    assert "several patients" in dataset.dropped[names[0]]

    first, *_, last = GDC.files.values()
    cart_entry = {"file_id": "f", "file_name": "n"} | {
        "associated_entities": [{"case_id": case, "entity_submitter_id": "a"} for case in "xy"]
    }
    for hit in (first | {"cases": first["cases"] + last["cases"]}, cart_entry):
        assert from_hit(hit).patient == ""
        assert not from_hit(hit).is_of(["Primary Tumor", "Unknown"])


def test_the_stage_field_is_the_one_that_the_project_uses():
    diagnoses = pd.DataFrame({"patient": list("abc"), "figo_stage": "Stage IC"})
    diagnoses["ajcc_pathologic_stage"] = ["Stage II", "", "Not Reported"]
    assert clinical.describe_patients(diagnoses, None)[1] == "figo_stage"
    patients, _ = clinical.describe_patients(diagnoses, "diagnoses.ajcc_pathologic_stage")
    assert patients["stage"].to_dict() == {"a": "Stage II"}


def test_real_star_files(shared, services):
    gdc = shared / "gdc"
    source = GdcSource(
        folder=gdc / "star",
        metadata=gdc / "luad_star_metadata.cart.json.gz",
        clinical=gdc / "luad_clinical.cart.tar.gz",
    )
    dataset = read_gdc(source, services)
    assert dataset.values.shape == (60_660 - 44, 2)
    assert (dataset.genes["gene_type"] == "protein_coding").sum() > 19_900
    barcodes = {file.file_id: file.barcode for file in read_metadata(source.metadata)}
    for path in source.count_files():
        expected = pd.read_csv(path, sep="\t", skiprows=1, index_col=0)["unstranded"]
        column = dataset.values[barcodes[path.parent.name]]
        assert (column == expected[column.index]).all()
    assert len(dataset.dropped) == 599


def test_real_metadata_and_clinical_cart_agree_with_the_luad_sample_table(shared):
    known = pd.read_csv(shared / "tcga_luad/samples.tsv", sep="\t", index_col=0, dtype=str)
    files = {f.barcode: f for f in read_metadata(shared / "gdc/luad_star_metadata.cart.json.gz")}
    both = known[known.index.isin(files)]
    assert len(both) > 570
    assert [str(files[barcode].is_ffpe) for barcode in both.index] == list(both["is_ffpe"])
    assert [files[barcode].sample_type for barcode in both.index] == list(both["sample_type"])
    assert sum(file.is_ffpe for file in files.values()) == 12
    diagnoses = clinical.read_clinical(shared / "gdc/luad_clinical.cart.tar.gz")
    patients, _ = clinical.describe_patients(diagnoses, None)
    found = patients.reindex(known["patient"], fill_value="")
    assert list(found["stage"]) == list(known["stage"].fillna(""))


def test_real_clinical_tables_of_each_generation(shared):
    def stages(name, field=None):
        diagnoses = clinical.read_clinical(shared / "gdc" / name)
        return clinical.describe_patients(diagnoses, field)[0]["stage"].map(clinical.stage_group)

    old, new = stages("lusc_clinical_flat.2020.tsv.gz"), stages("lusc_clinical_flat.2021.tsv.gz")
    assert (len(old), len(new)) == (135, 504)
    assert (new != "").sum() == 500
    assert old.equals(new[old.index])
    assert old.equals(stages("lusc_clinical_flat.2020.tsv.gz", "tumor_stage"))

    table = pd.read_csv(shared / "gdc/thca_clinical_dotted.2025.tsv.gz", sep="\t", dtype=str)
    primary = table[table["diagnoses.diagnosis_is_primary_disease"] == "true"]
    expected = primary.groupby("cases.submitter_id")["diagnoses.ajcc_pathologic_stage"].first()
    expected = expected.str.rstrip("ABC").replace("'--", "")
    assert stages("thca_clinical_dotted.2025.tsv.gz").to_dict() == expected.to_dict()


def test_real_api_replies(shared):
    def load(name):
        return json.loads((shared / "gdc" / name).read_text())

    file = from_hit(load("api_files_luad_hit.2026-09-20.json"))
    assert (file.barcode, file.sample_type) == ("TCGA-35-5375-01A", "Primary Tumor")
    (case,) = load("api_cases_two_diagnoses.docs.json")["data"]["hits"]
    others = load("api_cases_luad_page.2026-09-20.json")["data"]["hits"]
    diagnoses = clinical.diagnoses_of_cases([{**case, "submitter_id": "two"}, *others])
    stages = clinical.describe_patients(diagnoses, None)[0]["stage"]
    assert stages.to_dict() == {"two": "Stage III", "TCGA-62-A471": "Stage IIB"}


def test_real_sample_sheets_and_manifests(shared, tmp_path):
    old = read_sample_sheet(shared / "gdc/lusc_sample_sheet.2020-02-13.tsv")
    assert (old[0].barcode, old[0].sample_type) == ("TCGA-33-6737-01A", "Primary Tumor")
    reads = shared / "gdc/luad_bam_sample_sheet.2026-05-28.tsv"
    with pytest.raises(InputError, match="lists no gene count files"):
        read_sample_sheet(reads)
    counts = tmp_path / "sheet.tsv"
    counts.write_text(reads.read_text().replace("genomic.gdc_realn.bam", "star_gene_counts.tsv"))
    new = read_sample_sheet(counts)
    assert sum(file.sample_type == "Primary Tumor" for file in new) == 540
    assert sum(file.is_ffpe for file in new) == 12
    for name in ["luad_manifest.2024-08-06.txt", "luad_htseq_tarball_MANIFEST.txt"]:
        with pytest.raises(InputError, match="is a manifest"):
            read_sample_sheet(shared / "gdc" / name)


def test_the_wrong_clinical_file_is_named(cart, services):
    write_sheet(cart)
    (cart / "clinical.tsv").write_text(CLINICAL.replace("-AA-", "-BB-"))
    with pytest.raises(InputError, match="has none of these patients"):
        read_gdc(GdcSource(folder=cart), services)
    with tarfile.open(cart / "other.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("aliquot.tsv"), io.BytesIO())
    with pytest.raises(InputError, match=r"holds no clinical\.tsv"):
        read_gdc(GdcSource(folder=cart, clinical=cart / "other.tar.gz"), services)
