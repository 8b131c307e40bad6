"""No analysis waits for a gene-set host, and R is tried before any download."""

import os

import pytest
from running import genequorum, rules_run, snakemake, stamps, write_study

from genequorum import load_results

pytest_plugins = ["loopback.fixtures"]


def test_a_run_ends_without_a_dead_library_and_a_rerun_adds_it(tmp_path, server):
    services = server.services(tmp_path / "cache") | {"attempts": 2}
    (tmp_path / "genes.tsv").write_text("id\tsymbol\nSIM0001\tSIM0001\n")
    study = write_study(
        tmp_path,
        source={"expression": "counts.tsv", "samples": "samples.tsv", "genes": "genes.tsv"},
        enrichment={"gene_sets": ["reactome", "hallmark"]},
        services=services,
    )
    sets, out = (tmp_path / "gene_sets.gmt").read_bytes(), tmp_path / "results"
    server.add_gene_sets(reactome=sets, hallmark=sets)
    # The host answers only once the main tables are written, and one core must do for both.
    server.apis["/hallmark"] = lambda *_: server.wait_for(out / "metrics.tsv") and None
    assert "without hallmark" in genequorum("run", study, "--cores", 1)
    assert "Pathways were tested without hallmark" in (out / "report.html").read_text()
    assert set(load_results(out).ranked_enrichment["library"]) == {"reactome"}

    before = stamps(out)
    del server.apis["/hallmark"]
    assert "without hallmark" not in snakemake("--cores", 2, "--configfile", study)
    assert rules_run(out, before) == {"download", "enrich", "gather_pathways", "workbook", "report"}
    assert "tested without" not in (out / "report.html").read_text()
    assert set(load_results(out).ranked_enrichment["library"]) == {"reactome", "hallmark"}
    before = stamps(out)
    genequorum("run", study)
    assert rules_run(out, before) == set()


@pytest.mark.needs_r
def test_an_r_that_cannot_load_into_python_stops_the_run_before_any_request(tmp_path, server):
    (tmp_path / "rpy2").mkdir()
    (tmp_path / "rpy2/__init__.py").write_text("raise OSError('GLIBCXX_3.4.32 not found')")
    study = write_study(
        tmp_path,
        source={"gdc": {"project": "TCGA-TEST"}},
        normalise={"engine": "edger"},
        services=server.services(tmp_path / "cache"),
    )
    said = genequorum("run", study, env=os.environ | {"PYTHONPATH": str(tmp_path)}, fails=True)
    assert "GLIBCXX_3.4.32" in said and "engine: builtin" in said
    assert server.log == []
