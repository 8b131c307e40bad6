from pathlib import Path

from harness import job

from genequorum.artifacts import write_parquet
from genequorum.cohort.cohort import Cohort
from genequorum.normalise.join import normalise_all
from genequorum.splits.build import with_groups
from genequorum.study.data import NormaliseSettings

with job(snakemake):
    cohort, params = Cohort.load(Path(snakemake.input[0]).parent), snakemake.params
    settings = {name: NormaliseSettings(**own) for name, own in params.normalise.items()}
    normalised = normalise_all(cohort, settings)
    normalised.save(Path(snakemake.output.matrix).parent)
    samples = with_groups(cohort.samples, normalised.matrix, cohort.patients_named)
    write_parquet(snakemake.output.samples, samples.join(normalised.samples))
