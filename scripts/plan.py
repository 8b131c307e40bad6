from pathlib import Path

from harness import job

import pandas as pd

from genequorum.artifacts import read_json, write_json
from genequorum.cohort.cohort import Cohort
from genequorum.study.schema import Study
from genequorum.workflow.plan import make_plan
from genequorum.workflow.preview import show_plan

with job(snakemake):
    files, study = snakemake.input, Study(**snakemake.params.study)
    cohort = Cohort.load(Path(files.cohort[0]).parent)
    external = {own.parent.name: Cohort.load(own.parent) for own in map(Path, files.external)}
    samples, genes = pd.read_parquet(files.samples), pd.read_parquet(files.genes)
    plan, cores = (
        make_plan(study, cohort, samples, genes, external),
        snakemake.resources.forecast_cores,
    )
    show_plan(study, plan, cohort, samples, read_json(files.record), cores)
    write_json(snakemake.output[0], vars(plan))
