from harness import job, save_tables

import pandas as pd

from genequorum.evidence.findings import Findings
from genequorum.evidence.tables import unit_tables
from genequorum.search.job import load_selections

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    samples = pd.read_parquet(files.samples)
    samples["library_size"] = pd.read_parquet(files.depths)["library_size"].to_numpy()
    if params.label.strip().casefold() in ("sex", "gender"):
        del samples["sex"]  # it is the class, not a confounder
    named = pd.read_parquet(files.columns)[params.confounders]
    selections = load_selections(files.searches)
    findings = Findings.beside(files.design, files.matrix, **params.findings)
    save_tables(snakemake.output, unit_tables(findings, selections, samples, named))
