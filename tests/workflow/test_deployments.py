"""The workflow from an installed wheel, and against a GDC."""

import os
import re
import shutil
import sys
import sysconfig
import zipfile

import pytest
from loopback.__main__ import add_public_data
from loopback.server import Loopback
from ruamel.yaml import YAML
from running import ROOT, call, read, snakemake


def test_the_wheel_runs_the_demo_from_any_folder_without_writing_to_itself(tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    (site,) = (tmp_path / "env").glob("lib/python*/site-packages")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    # The libraries are borrowed; the checkout is not on this environment's path.
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    before = set(site.rglob("*"))
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    said = call(
        tmp_path / "env/bin/python", "-m", "genequorum", "demo", cwd=tmp_path, env=environment
    )
    assert int(re.search(r"hold (\d+) of the 16 genes planted", said)[1]) >= 13
    assert "Simulated stage pathway" in (tmp_path / "demo" / "report.html").read_text()
    assert set(site.rglob("*")) == before


@pytest.mark.needs_r
@pytest.mark.needs_shared
def test_the_luad_study_runs_from_a_gdc_to_its_report(tmp_path, shared):
    few = {"selectors": ["ga", "de"], "fitness": ["knn"], "evaluations": 100}
    rounds = [{"classes": ["Healthy"], "search": {"rounds": 2, "balanced": True}}]
    quick = {"verdict": {"permutations": 99}, "baselines": {"methods": ["t_test"]}}
    reduced = {
        "out": str(tmp_path / "results"),
        "comparisons": [["Healthy", "Stage I"]],
        "recipes": {
            "panel": quick | {"search": few, "folds": {"repeats": 1}},
            "published": quick
            | {"search": few, "overrides": rounds, "apparent": {"repeats": 1}}
            | {"consensus": {"thresholds": [2], "round_share": 0.8}},
        },
    }
    with Loopback() as server:
        add_public_data(server, shared)
        YAML().dump(
            reduced | {"services": server.services(tmp_path / "cache")}, tmp_path / "less.yaml"
        )
        arguments = ["--cores", 2, "--configfile", "config.yaml", tmp_path / "less.yaml"]
        snakemake("fetch", *arguments)
    snakemake(*arguments)  # the server is gone
    out = tmp_path / "results"
    assert read(out / "tables/cohort_classes.tsv")["samples"].tolist() == [59, 292, 123, 110]
    assert read(out / "tables/samples_used.tsv")["samples"].tolist() == [59, 274, 59, 292]
    held_out = read(out / "metrics.tsv").query("estimate == 'held_out' and model == 'panel'")
    assert held_out.set_index("metric")["value"]["auc"] > 0.99
    assert "Apparent Borda accuracy" in (out / "report.html").read_text()
    shutil.rmtree(tmp_path / "cache")
