from pathlib import Path

from harness import job

from genequorum.cohort.read import read_cohort, read_training
from genequorum.study.remote import Services
from genequorum.study.schema import CohortEntry

with job(snakemake):
    services = Services(**snakemake.config["services"])
    entries = {
        name: CohortEntry(**own) for name, own in snakemake.params.reading["entries"].items()
    }
    if external := entries.get(snakemake.wildcards.get("external")):
        cohort = read_cohort(external.source, external.cohort, services, external=True)
    else:
        cohort = read_training(entries, services)
    cohort.save(Path(snakemake.output[0]).parent)
