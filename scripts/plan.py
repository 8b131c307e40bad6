from dataclasses import asdict
from pathlib import Path

from harness import job

import pandas as pd

from genequorum.artifacts import read_arrays, read_json, write_json
from genequorum.cohort.cohort import Cohort
from genequorum.launch.plan import make_plan, show_plan
from genequorum.study.schema import Study

with job(snakemake):
    files = snakemake.input
    cohort = Cohort.load(Path(files.cohort[0]).parent)
    outside = {Path(path).parent.name: pd.read_parquet(path) for path in files.outside}
    genes, groups = pd.read_parquet(files.genes), read_arrays(files.groups)["groups"]
    plan = make_plan(Study(**snakemake.params.study), cohort, genes, groups, outside)
    show_plan(plan, cohort, read_json(files.record), snakemake.resources.forecast_cores)
    write_json(snakemake.output[0], asdict(plan))
