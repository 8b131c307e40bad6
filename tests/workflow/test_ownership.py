"""One study never replaces another's results, and no run loses a user's file."""

import shutil

import pandas as pd
import pytest
from running import TINY, genequorum, headlines, read, snakemake, write_study

from genequorum import load_results
from genequorum.artifacts import write_text
from genequorum.cli.flags import Request
from genequorum.errors import InputError
from genequorum.study.loading import load_study
from genequorum.workflow.ownership import adopt

pytestmark = pytest.mark.xdist_group("reference")


@pytest.fixture
def project(reference, tmp_path):
    """A finished study, moved to another folder."""
    return shutil.copytree(reference.parent, tmp_path / "moved")


def test_another_study_is_refused_by_every_way_of_running_it(project, reference):
    other = project / "other.yaml"
    other.write_text((project / "study.yaml").read_text().replace("Late", "Healthy"))
    flags = ["--expression", "new_counts.tsv", "--samples", "new_samples.tsv", "--label", "group"]
    for arguments in (
        ["run", other],
        ["run", "study.yaml", "--label", "patient"],
        ["run", *flags, "--out", "results"],
        ["demo", "--out", "results"],
    ):
        assert "different study" in genequorum(*arguments, cwd=project, fails=True)
    assert "different study" in snakemake("-c1", "--configfile", other, fails=True)
    assert headlines(project / "results") == headlines(reference)
    assert (project / "results/models/panel/early_vs_late.json").exists()


def test_a_folder_that_is_reached_through_a_link_or_a_parent_is_not_locked_against_its_own_run(
    project,
):
    (project / "link").symlink_to(project / "results")
    for out in ("results/../results", "link"):
        (project / "results" / "report.html").unlink()
        genequorum("run", "study.yaml", "--out", out, cwd=project)
        assert (project / "results" / "report.html").exists()


def test_an_edited_or_renamed_study_keeps_its_folder(project):
    edited = write_study(project, cohort={"label": "patient"}, seed=3)
    adopt(load_study([edited]), [edited])
    renamed = write_study(project, cohort={"label": "patient"}).rename(project / "renamed.yaml")
    adopt(load_study([renamed]), [renamed])
    with pytest.raises(InputError, match=r"renamed\.yaml"):
        adopt(load_study([write_study(project)]), [project / "study.yaml"])


def test_a_folder_of_the_first_release_is_rerun_without_losing_a_file(project):
    out = project / "results"
    # That release kept its tables as Parquet, and wrote neither predictions nor these records.
    for record in ("owner.json", "written.json"):
        (out / "work" / record).unlink()
    (out / "work" / "tables").mkdir()
    for table in [*out.glob("*.tsv"), *out.glob("tables/*.tsv"), out / "tables/enrichment.tsv"]:
        if table.stem != "predictions":
            pd.DataFrame().to_parquet(out / "work" / "tables" / f"{table.stem}.parquet")
    for name in ("predictions.tsv", "tables/mine.tsv", "tables/enrichment.tsv"):
        write_text(out / name, name)
    study = write_study(project, comparisons=[["Healthy", "Late"]])
    assert "predictions.yours.tsv" in genequorum("run", study)
    assert (out / "predictions.yours.tsv").read_text() == "predictions.tsv"
    assert (out / "tables/mine.tsv").exists()
    assert not (out / "tables/enrichment.tsv").exists()
    assert set(read(out / "predictions.tsv")["truth"]) == {"Healthy", "Late"}
    assert [path.name for path in out.glob("models/*/*")] == ["healthy_vs_late.json"]


def test_size_applies_to_the_studys_own_recipes(tmp_path):
    study = write_study(tmp_path, recipes={"mine": TINY, "blank": None})
    recipes = Request(study, {}, {"consensus": {"size": "4"}}, None, []).load().recipes
    assert {name: own.consensus.size for name, own in recipes.items()} == {"mine": 4, "blank": 4}
    assert recipes["mine"].search.evaluations == TINY["search"]["evaluations"]


def test_a_users_tables_are_no_results_and_a_deleted_result_is_made_again(project, reference):
    out = project / "results"
    for name in ("tables/validation.tsv", "tables/gene_sets.json"):
        write_text(out / name, "mine")
    (out / "metrics.tsv").unlink()
    genequorum("run", "study.yaml", cwd=project)
    assert headlines(out) == headlines(reference)
    assert "validation" not in load_results(out).tables


def test_a_run_that_writes_no_table_claims_none(tmp_path):
    genequorum("run", study := write_study(tmp_path), "--", "fetch")
    write_text(tmp_path / "results" / "predictions.tsv", "mine")
    assert "predictions.yours.tsv" in genequorum("run", study, "--", "work/cohort/cohort.json")


def test_a_folder_of_the_first_release_takes_its_study_with_new_options(project):
    (project / "results" / "work" / "owner.json").unlink()
    source = {"expression": "counts.tsv", "samples": "samples.tsv", "extra_features": ["age"]}
    with pytest.raises(InputError, match="different study"):
        adopt(load_study([write_study(project, source=source | {"expression": "x.tsv"})]), ["a"])
    adopt(load_study([write_study(project, source=source)]), ["a"])
