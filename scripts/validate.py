from pathlib import Path

from harness import job, save_tables

from genequorum.cohort.cohort import Cohort
from genequorum.model.format import load_model
from genequorum.model.validate import Outside, validation_table
from genequorum.study.data import NormaliseSettings

with job(snakemake):
    training = Cohort.load(Path(snakemake.input.training[0]).parent)
    cohorts = {}
    for folder in (Path(path).parent for path in snakemake.input.outside):
        settings = NormaliseSettings(**snakemake.params.normalise[folder.name])
        cohorts[folder.name] = Outside(Cohort.load(folder), settings, training)
    models = {
        (path.parent.name, path.stem): load_model(path)
        for path in map(Path, snakemake.input.models)
    }
    save_tables(snakemake.output, {"validation": validation_table(cohorts, models)})
