from pathlib import Path

from harness import job

from genequorum.artifacts import read_json, write_text
from genequorum.launch.folder import remove_outdated
from genequorum.report.page import render_report
from genequorum.report.results import read_tables, results_of
from genequorum.report.terminal import summary_text
from genequorum.study.schema import Study

with job(snakemake):
    files = snakemake.input
    tables = read_tables(files.tables)
    records = {
        "cohort": read_json(files.cohort),
        "normalisation": read_json(files.normalisation),
        "enrichment": read_json(files.enrichment) if files.enrichment else [],
    }
    page = render_report(Study(**snakemake.params.study), tables, records, Path("figures"))
    remove_outdated(Path(), [*files.tables, *files.figures, *files.models])
    write_text(snakemake.output.summary, summary_text(results_of(tables)))
    write_text(snakemake.output.page, page)
