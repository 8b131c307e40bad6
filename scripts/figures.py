from pathlib import Path

from harness import job

import pandas as pd

from genequorum.evidence.findings import Findings
from genequorum.report.figures.draw import draw_figures
from genequorum.report.figures.style import save_figures
from genequorum.search.job import load_selections
from genequorum.splits.design import ALL_SAMPLES

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    findings = Findings.beside(files.design, files.matrix, **params.findings)
    selections = [one for one in load_selections(files.searches) if one.split == ALL_SAMPLES]
    supported = findings.row_of(pd.read_parquet(files.verdicts))["verdict"] == "signal"
    figures = draw_figures(findings, selections, params.evaluations, supported)
    save_figures(Path(snakemake.output[0]), figures)
