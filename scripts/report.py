from harness import job

from genequorum.artifacts import write_text
from genequorum.report.page import render_report
from genequorum.report.terminal import summary_text
from genequorum.results.load import load_results
from genequorum.study.schema import Study

with job(snakemake):
    results = load_results(".")
    write_text(snakemake.output.summary, summary_text(results))
    write_text(snakemake.output.page, render_report(Study(**snakemake.params.study), results))
