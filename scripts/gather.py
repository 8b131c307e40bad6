from pathlib import Path

from harness import job

import pandas as pd

from genequorum.artifacts import read_json, write_json
from genequorum.results.gather import gather
from genequorum.results.load import write_tables
from genequorum.results.participants import participant_tables
from genequorum.workflow.ownership import remove_outdated

with job(snakemake):
    files, params, out = snakemake.input, snakemake.params, Path()
    write_tables(out, gather(files.results, params.gathered))
    members = gather(files.results, ["members"])["members"]
    cohorts = [files.cohort, *files.external]
    write_tables(out, participant_tables(cohorts, members, **params.participants))
    absent = read_json(files.plan)["not_found"].items()
    rows = [(recipe, key, gene) for recipe, own in absent for key in own for gene in own[key]]
    write_tables(out, {"genes_not_found": pd.DataFrame(rows, columns=["recipe", "list", "gene"])})
    about = {
        "cohort": read_json(files.cohort),
        "normalisation": read_json(files.normalisation),
        "normalised_samples": len(pd.read_parquet(files.samples, columns=["class"])),
    }
    write_json(snakemake.output.about, about)
    units = ["/".join(Path(folder).parts[-3:-1]) for folder in files.results]
    remove_outdated(out, params.tables, units, params.frozen)
