from pathlib import Path

from harness import job

from genequorum.cohort.read import read_cohort
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services

with job(snakemake):
    reading, services = snakemake.params.reading, Services(**snakemake.config["services"])
    cohort = read_cohort(Source(**reading["source"]), CohortSettings(**reading["cohort"]), services)
    cohort.save(Path(snakemake.output[0]).parent)
