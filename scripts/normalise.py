from pathlib import Path

from harness import job

from genequorum.cohort.cohort import Cohort
from genequorum.normalise.run import normalise
from genequorum.study.data import NormaliseSettings

with job(snakemake):
    cohort = Cohort.load(Path(snakemake.input[0]).parent)
    normalised = normalise(cohort, NormaliseSettings(**snakemake.params.normalise))
    normalised.save(Path(snakemake.output.matrix).parent)
