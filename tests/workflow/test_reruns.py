import os
import re
import shutil
import signal
import subprocess
import time
from base64 import urlsafe_b64encode

import numpy as np
import pytest
from running import (
    BIN,
    TINY,
    call,
    genequorum,
    headlines,
    read,
    rules_run,
    snakemake,
    stamps,
    write_study,
)

from genequorum.workflow.folder import claim

pytestmark = pytest.mark.xdist_group("reference")


def test_plain_snakemake_on_one_core_then_only_what_a_change_touches(tmp_path, reference):
    folder = tmp_path / "Müller's {lab} $HOME é"
    study, out = write_study(folder), folder / "results"
    assert f"Report: {out / 'report.html'}" in snakemake("--cores", 1, "--configfile", study)
    assert headlines(out) == headlines(reference)

    before = stamps(out)
    assert "Early v Late" in genequorum("run", study)
    assert rules_run(out, before) == set()

    verdict = {"permutations": 99, "pipeline_permutations": 1}
    write_study(folder, recipes={"panel": TINY | {"consensus": {"size": 3}, "verdict": verdict}})
    genequorum("run", study)
    assert {"evaluate", "report"} <= rules_run(out, before)
    assert not {"cohort", "search", "consensus", "screen"} & rules_run(out, before)
    assert len(read(out / "panels.tsv")) == 3
    assert read(out / "verdicts.tsv")["pipeline_p_value"][0] == 0.5

    # An edit counts even where the file keeps its size and its date.
    table, status = folder / "samples.tsv", (folder / "samples.tsv").stat()
    table.write_text(table.read_text().replace("\tP001\n", "\tP002\n"))
    os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert table.stat().st_size == status.st_size
    assert "rule cohort:" in genequorum("run", study, "--", "--dry-run")


def test_kills_and_interrupts_lose_nothing(tmp_path, reference):
    study, out = write_study(tmp_path), tmp_path / "results"
    rng, finished = np.random.default_rng(0), {}
    for moment in range(10):
        before = stamps(out)
        command = [BIN / "genequorum", "run", study]
        run = subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True)
        # Wait for some progress, so that the moments spread over the whole run.
        while len(stamps(out).items() - before.items()) < 2 and run.poll() is None:
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.8))
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL if moment % 4 else signal.SIGINT)
        said = run.communicate(timeout=120)[1]
        assert "src/genequorum" not in said, said  # no traceback of ours
        if (out / "work" / "planned.json").exists():
            finished.setdefault("normalise.log", stamps(out)["normalise.log"])
    genequorum("run", study)
    assert headlines(out) == headlines(reference)
    assert not list(out.rglob(".partial-*"))
    assert stamps(out)["normalise.log"] == finished["normalise.log"]


def mark_unfinished(out, name):
    mark = out / ".snakemake" / "incomplete" / urlsafe_b64encode(name.encode()).decode()
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.write_text('{"external_jobid": null}')
    return mark


def test_what_a_killed_job_left_half_written_is_made_again(tmp_path, reference):
    study, out = write_study(tmp_path), tmp_path / "results"
    unit, model = "work/recipes/panel/early_vs_late", "models/panel/early_vs_late.json"
    genequorum("run", study)
    (out / "report.html").unlink()
    shutil.rmtree(out / "figures" / "recipes")
    whole = (out / model).read_bytes()
    (out / model).write_bytes(whole[:100])
    (out / unit / "figures.scores" / "baselines.pdf").unlink()
    marks = [mark_unfinished(out, name) for name in (model, f"{unit}/figures.scores")]
    mark_unfinished(out, "work/../../samples.tsv")

    before = stamps(out)
    snakemake("--cores", 2, "--configfile", study)
    assert (out / model).read_bytes() == whole
    assert (out / "figures/recipes/panel/early_vs_late/baselines.pdf").exists()
    assert headlines(out) == headlines(reference)
    assert not {"search", "summarise"} & rules_run(out, before)
    assert (tmp_path / "samples.tsv").exists() and not any(mark.exists() for mark in marks)

    # A search that was killed after a change of settings, while the earlier results still stand.
    mark_unfinished(out, f"{unit}/searches/shared.0.npz")
    write_study(
        tmp_path, recipes={"panel": TINY | {"search": TINY["search"] | {"evaluations": 77}}}
    )
    genequorum("run", study)
    assert {"search", "summarise"} <= rules_run(out, before)


def test_a_second_run_in_one_folder_is_refused(tmp_path):
    study = write_study(tmp_path)
    claim(tmp_path / "results")
    (being_written := tmp_path / "results" / "metrics.tsv").touch()
    mark_unfinished(tmp_path / "results", "metrics.tsv")
    assert "Another run is working" in genequorum("run", study, fails=True)
    assert "Another run is working" in snakemake("--cores", 1, "--configfile", study, fails=True)
    assert being_written.exists()


@pytest.mark.parametrize("name", ["report.html", "figures/mine.png", "study.yaml"])
def test_a_users_file_is_never_overwritten(tmp_path, name):
    write_study(tmp_path)
    mine = tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    flags = ["--expression", "counts.tsv", "--samples", "samples.tsv", "--label", "group"]
    assert "overwrit" in genequorum("run", *flags, "--out", "out", cwd=tmp_path, fails=True)
    assert mine.read_text() == "mine"


@pytest.mark.needs_slurm  # for root and its private mounts
def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(tmp_path, reference):
    study, out = write_study(tmp_path), tmp_path / "results"
    out.mkdir()
    script = """mount -t tmpfs -o size=600k tmpfs results && ! "$0" run "$1" &&
        mount -o remount,size=100m results && "$0" run "$1" && cp results/*.tsv ."""
    said = call("unshare", "-m", "sh", "-c", script, BIN / "genequorum", study, cwd=tmp_path)
    assert "is full" in said
    assert headlines(tmp_path) == headlines(reference)


@pytest.mark.needs_r
def test_edger_gives_the_panel_of_the_builtin_engine(tmp_path, reference):
    study = write_study(tmp_path, normalise={"engine": "edger"})
    snakemake("--cores", 32, "--configfile", study)
    assert headlines(tmp_path / "results") == headlines(reference)
    assert "with edgeR" in (tmp_path / "results" / "report.html").read_text()


def test_a_missing_r_is_reported_before_any_job(tmp_path):
    study = write_study(tmp_path, normalise={"engine": "edger"})
    said = genequorum("run", study, env=os.environ | {"R_HOME": str(tmp_path)}, fails=True)
    assert "apt-get install r-base-core r-bioc-edger" in said
    assert stamps(tmp_path / "results") == {}


def test_a_failed_job_shows_its_cause_in_the_terminal(tmp_path):
    study = write_study(tmp_path, cohort={"label": "gruop"})
    assert "Did you mean 'group'?" in genequorum("run", study, fails=True)
    assert "Did you mean 'group'?" in snakemake("--cores", 1, "--configfile", study, fails=True)


def test_snakemakes_own_report_has_captions_and_leaves_ours_alone(reference):
    ours = (reference / "report.html").read_bytes()
    snakemake("--configfile", reference.parent / "study.yaml", "--report")
    assert "Whether each comparison has signal" in (reference / "snakemake_report.html").read_text()
    assert (reference / "report.html").read_bytes() == ours


def test_a_dry_run_of_the_luad_study_plans_searches_for_every_comparison(tmp_path):
    said = snakemake("--dry-run", "--config", f"out={tmp_path}")
    assert len(set(re.findall(r"logs/(\S+)/search\.", said))) == 12


def test_the_rule_graph_shows_each_stage_before_any_data_is_read(tmp_path):
    study = write_study(tmp_path, enrichment={"gene_sets": ["hallmark"]})
    rules = re.findall(r'label = "(\w+)"', snakemake("--rulegraph", "--configfile", study))
    stages = {"download", "normalise", "search", "consensus", "evaluate", "enrich", "report"}
    assert stages <= {*rules}
