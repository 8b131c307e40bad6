"""Overall survival, from the API and from each layout of the portal's clinical tables."""

import csv
import gzip
import io
import json
import re
import tarfile

import pandas as pd
import pytest
from loopback.gdc import luad
from loopback.simulated import project

from genequorum.source.gdc import clinical
from genequorum.source.gdc.download import fetch_gdc
from genequorum.source.gdc.read import read_gdc
from genequorum.study.remote import GdcSource

pytest_plugins = ["loopback.fixtures"]


def survival(diagnoses):
    patients = clinical.describe_patients(diagnoses, None)[0]
    return {name: (row.os_time, row.os_event) for name, row in patients.iterrows() if row.os_event}


def read_apart(*tables):
    """The same from the files' own text, with the csv module."""
    facts = {}
    for text in tables:
        header, *rows = csv.reader(io.StringIO(text.decode()), delimiter="\t")
        for row in rows:
            own = facts.setdefault(next(c for c in row if re.fullmatch("TCGA-..-....", c)), {})
            for name, cell in zip(header, row, strict=True):
                if not cell.endswith("--"):
                    own.setdefault(name.split(".")[-1], []).append(cell)
    expected = {}
    for patient, own in facts.items():
        dead = own["vital_status"][0] == "Dead"
        fields = ["days_to_death"] if dead else ["days_to_last_follow_up", "days_to_follow_up"]
        days = [int(float(cell)) for name in fields for cell in own.get(name, [])]
        expected[patient] = (str(max(days, default="")), str(int(dead)))
    return expected


@pytest.mark.parametrize(
    "name", ["lusc_clinical_flat.2020", "lusc_clinical_flat.2021", "thca_clinical_dotted.2025"]
)
def test_real_clinical_tables(shared, name):
    path = shared / "gdc" / f"{name}.tsv.gz"
    expected = read_apart(gzip.decompress(path.read_bytes()))
    assert sum(bool(time) for time, _ in expected.values()) > 0.95 * len(expected)
    assert survival(clinical.read_clinical(path)) == expected


def test_a_real_cart_packed_and_unpacked(shared, tmp_path):
    path = shared / "gdc/luad_clinical.cart.tar.gz"
    with tarfile.open(path) as archive:
        texts = {name: archive.extractfile(name).read() for name in archive.getnames()}
    expected = read_apart(texts["clinical.tsv"], texts["follow_up.tsv"])
    assert survival(clinical.read_clinical(path)) == expected

    # Some releases leave the diagnosis' field empty.
    blanked = texts["clinical.tsv"].replace(b"days_to_last_follow_up", b"other")
    (tmp_path / "clinical.tsv").write_bytes(blanked)
    (tmp_path / "follow_up.tsv").write_bytes(texts["follow_up.tsv"])
    assert survival(clinical.read_clinical(tmp_path / "clinical.tsv")) == expected
    assert tmp_path / "follow_up.tsv" in GdcSource(folder=tmp_path).local_files()


def test_unknown_and_negative_times(tmp_path):
    (tmp_path / "clinical.tsv").write_text(
        "case_submitter_id\tvital_status\tdays_to_death\tdays_to_last_follow_up\n"
        "a\tDead\t'--\t90\nb\tAlive\t'--\t-7.0\nc\tNot Reported\t'--\t12\nd\tdead\t40\t55\n"
    )
    (tmp_path / "follow_up.tsv").write_text("case_submitter_id\tdays_to_follow_up\n")
    patients = clinical.describe_patients(clinical.read_clinical(tmp_path / "clinical.tsv"), None)
    found = patients[0].reindex(list("abcd"), fill_value="")
    assert list(found["os_time"]) == ["", "-7", "", "40"]
    assert list(found["os_event"]) == ["1", "0", "", "1"]


def test_api_cases(shared):
    known = pd.read_csv(shared / "tcga_luad/samples.tsv", sep="\t", dtype=str).fillna("")
    expected = {
        row.patient: (row.os_days.removesuffix(".0"), row.os_event)
        for row in known.itertuples()
        if row.os_event
    }
    assert survival(clinical.diagnoses_of_cases(luad(shared, genes=2).cases)) == expected
    # This reply was recorded without its follow-ups.
    page = json.loads((shared / "gdc/api_cases_luad_page.2026-09-20.json").read_text())
    assert survival(clinical.diagnoses_of_cases(page["data"]["hits"])) == {
        "TCGA-62-A471": ("", "0")
    }


def test_normal_tissue_has_no_survival(server, services):
    server.apis["/gdc/"] = gdc = project()
    gdc.cases[0]["diagnoses"][1]["days_to_last_follow_up"] = 1523.0
    source = GdcSource(project="TCGA-TEST")
    fetch_gdc(source, services)
    samples = read_gdc(source, services).samples
    assert list(samples["os_time"]) == ["1523"] * 3 + ["", "303", "", ""]
    assert list(samples["os_event"]) == ["0"] * 3 + ["", "1", "", "1"]
