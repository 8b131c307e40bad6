import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from functools import partial
from pathlib import Path

import pytest
from loopback import gdc as loopback_gdc
from loopback.simulated import EXPECTED, RECURRENCE, project
from pandas.testing import assert_frame_equal

from genequorum.errors import InputError
from genequorum.source.downloads import attempt_each
from genequorum.source.fetch import fetch_all
from genequorum.source.gdc.read import read_gdc
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, GdcSource

pytest_plugins = ["loopback.fixtures"]

SOURCE = GdcSource(project="tcga-test")
FETCH = """
import json, sys
from genequorum.source.gdc.download import fetch_gdc
from genequorum.study.remote import GdcSource, Services
fetch_gdc(GdcSource(project="TCGA-TEST"), Services(**json.loads(sys.argv[1])))
"""


@pytest.fixture
def gdc(server):
    server.apis["/gdc/"] = project()
    return server.apis["/gdc/"]


def fetch(services, source=SOURCE):
    return fetch_all([Source(gdc=source)], Enrichment(), services)


def wanted_ids(gdc):
    return [file_id for file_id, barcode in gdc.barcodes.items() if barcode != RECURRENCE]


def test_a_project_is_paged_downloaded_and_described(gdc, server, services, monkeypatch):
    monkeypatch.setattr(loopback_gdc, "PAGE_LIMIT", 3)
    record = fetch(services)
    dataset = read_gdc(SOURCE, services)

    assert server.log.count("/gdc/files") == 3
    assert sorted(gdc.served) == sorted(wanted_ids(gdc))
    assert_frame_equal(dataset.values, EXPECTED)
    samples = dataset.samples
    assert list(samples["stage"]) == ["Stage IA"] * 3 + ["", "Stage IIIC1", "", "Stage X"]
    assert list(samples["stage_group"]) == ["Stage I"] * 3 + ["Normal", "Stage III", "", ""]
    assert list(samples["is_ffpe"]) == ["False", "False", "True"] + ["False"] * 4
    assert list(samples["age"]) == ["61"] * 4 + ["48", "", "70"]
    assert list(samples.iloc[4][["patient", "sex"]]) == ["TCGA-AA-0002", "female"]
    assert list(dataset.genes.iloc[0]) == ["NA", "protein_coding"]
    assert dataset.dropped == {RECURRENCE: "its sample type is Recurrent Tumor"}
    assert record["gdc"][0]["release"] == dataset.provenance["gdc"]["release"]
    assert record["gdc"][0]["release"] == loopback_gdc.RELEASE
    assert set(dataset.provenance["gdc"]["md5"].values()) == set(record["gdc"][0]["md5"].values())
    assert json.loads(json.dumps(record)) == record


def test_a_moved_cache_needs_no_request(gdc, server, services, tmp_path):
    record = fetch(services)
    moved = services.model_copy(update={"cache": tmp_path / "là bas"})
    shutil.move(services.cache, moved.cache)
    server.log.clear()
    assert fetch(moved) == record
    assert_frame_equal(read_gdc(SOURCE, moved).values, EXPECTED)
    assert server.log == []


@pytest.mark.parametrize("fault", [500, 504, 403, 429, "reset", "cut", "short", "html"])
def test_passing_faults_are_retried(gdc, server, services, fault):
    paths = [f"/gdc/data/{file_id}" for file_id in wanted_ids(gdc)]
    for path in [*paths, "/gdc/status", "/gdc/files", "/gdc/cases"]:
        server.faults[path] = [fault, fault]
    fetch(services)
    assert_frame_equal(read_gdc(SOURCE, services).values, EXPECTED)
    assert {server.log.count(path) for path in paths} == {3}


def test_a_server_is_given_the_wait_that_it_asks_for(gdc, server, services, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    date = formatdate(time.time() + 200, usegmt=True)
    server.faults["/gdc/status"] = [(429, "90"), (503, date), (503, "soon"), *[500] * 6]
    fetch(services.model_copy(update={"retry_seconds": 1}))
    assert waits == [90, pytest.approx(200, abs=30), 4, 8, 16, 32, 60, 60, 60]


def test_a_dead_server_is_not_asked_for_every_file(services):
    def refuse(key):
        asked.append(key)
        time.sleep(0.01)
        raise InputError("down")

    asked = []
    attempt_each({key: partial(refuse, key) for key in range(600)}, services)
    assert len(asked) < 300


def test_the_gdcs_warnings_are_shown_and_kept(gdc, server, services, capsys):
    def warning(path, parameters):
        reply = gdc(path, parameters)
        return (
            reply | {"warnings": {"fields": "unrecognized values: [x]"}}
            if path == "files"
            else reply
        )

    server.apis["/gdc/"] = warning
    fetch(services)
    assert "`fields` for files: unrecognized values: [x]" in capsys.readouterr().err
    assert "unrecognized" in (services.cache / "gdc/TCGA-TEST/listing.json").read_text()


def test_a_lasting_wrong_checksum_spares_the_other_files_and_the_rerun_fetches_the_rest(
    gdc, server, services
):
    services = services.model_copy(update={"connections": 1})
    last = wanted_ids(gdc)[0]
    server.faults[f"/gdc/data/{last}"] = ["corrupt"] * services.attempts
    with pytest.raises(InputError, match=f"{last}.*checksum.*same command again"):
        fetch(services)
    server.log.clear()
    fetch(services)
    assert server.log == [f"/gdc/data/{last}"]
    assert_frame_equal(read_gdc(SOURCE, services).values, EXPECTED)


def test_a_kill_half_way_loses_only_the_file_in_flight(gdc, server, services):
    ids = wanted_ids(gdc)
    server.faults[f"/gdc/data/{ids[3]}"] = ["hang"]
    settings = json.dumps({**server.services(services.cache), "connections": 1})
    with subprocess.Popen([sys.executable, "-c", FETCH, settings]) as run:
        reached = server.hanging.wait(120)
        run.kill()
    assert reached
    server.log.clear()
    fetch(services)
    assert sorted(server.log) == sorted(f"/gdc/data/{file_id}" for file_id in ids[3:])
    assert_frame_equal(read_gdc(SOURCE, services).values, EXPECTED)


@pytest.mark.parametrize("pattern", ["*.tsv", "listing.json", "listing.json.receipt"])
def test_a_damaged_cache_is_refused_then_mended(gdc, services, pattern):
    fetch(services)
    damaged = next(services.cache.rglob(pattern))
    damaged.write_bytes(damaged.read_bytes()[:-9] + b"7" * 9)
    with pytest.raises(InputError, match="damaged"):
        read_gdc(SOURCE, services)
    gdc.served.clear()
    fetch(services)
    assert len(gdc.served) == (pattern == "*.tsv")
    assert_frame_equal(read_gdc(SOURCE, services).values, EXPECTED)


def test_concurrent_runs_fetch_each_file_once(gdc, server, services):
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(fetch, [services] * 3))
    assert records[0] == records[1] == records[2]
    assert len(server.log) == len(set(server.log))


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_explained(gdc, services):
    scratch = services.cache / "gdc/TCGA-TEST/listing.json.partial"
    scratch.parent.mkdir(parents=True)
    scratch.symlink_to("/dev/full")
    with pytest.raises(InputError, match=r"No space left.*GENEQUORUM_CACHE"):
        fetch(services)


def test_wrong_settings_are_named_before_any_download(gdc, services):
    with pytest.raises(InputError, match="no open STAR count files for the project 'TCGA-TSET'"):
        fetch(services, GdcSource(project="TCGA-TSET"))
    with pytest.raises(InputError, match="those present: 'Primary Tumor', 'Recurrent Tumor'"):
        fetch(services, GdcSource(project="TCGA-TEST", sample_types="Metastatic"))
    with pytest.raises(InputError, match="Did you mean 'ajcc_pathologic_stage'"):
        fetch(services, GdcSource(project="TCGA-TEST", stage_field="ajcc_pathological_stage"))
    assert gdc.served == []


@pytest.mark.needs_r
def test_tcgabiolinks_gives_the_same_dataset_despite_faults(gdc, server, services):
    source, start = GdcSource(project="TCGA-TEST", client="tcgabiolinks"), Path.cwd()
    server.faults["/gdc/data/"] = [500, "short", "corrupt"]
    fetch(services, source)
    assert "/gdc/projects" in server.log
    assert Path.cwd() == start
    assert_frame_equal(read_gdc(source, services).values, EXPECTED)

    next(services.cache.rglob("*.tsv")).write_bytes(b"damaged")
    gdc.served.clear()
    fetch(services, source)
    assert len(gdc.served) == 1
    assert_frame_equal(read_gdc(source, services).values, EXPECTED)


@pytest.mark.needs_shared
def test_luad_has_its_known_classes(server, services, shared):
    server.apis["/gdc/"] = gdc = loopback_gdc.luad(shared, genes=50)
    source = GdcSource(project="TCGA-LUAD")
    fetch(services, source)
    dataset = read_gdc(source, services)
    sizes = dataset.samples["stage_group"].value_counts()
    assert list(sizes[["Normal", "Stage I", "Stage II", ""]]) == [59, 292, 123, 8]
    assert sizes["Stage III"] + sizes["Stage IV"] == 110
    assert (dataset.values == gdc.counts[dataset.values.columns]).all(axis=None)
