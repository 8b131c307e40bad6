from pathlib import Path

from harness import job

import pandas as pd

from genequorum.artifacts import write_text
from genequorum.cohort.cohort import Cohort
from genequorum.evidence.findings import Findings
from genequorum.model.freeze import freeze

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    findings = Findings.beside(files.design, files.matrix, **params.findings)
    verdict = findings.row_of(pd.read_parquet(files.verdicts))
    cohort = Cohort.load(Path(files.cohort[0]).parent)
    model = freeze(findings, verdict, params.study, cohort, params.seed, params.provenance)
    write_text(snakemake.output.model, model.model_dump_json(indent=1) + "\n")
    write_text(snakemake.output.card, "\n".join(model.card) + "\n")
