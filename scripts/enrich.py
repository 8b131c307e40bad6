from pathlib import Path

from harness import job

import pandas as pd

from genequorum.artifacts import write_json
from genequorum.enrich.run import enrich_lists
from genequorum.results.gather import gather, mark_support
from genequorum.results.load import write_tables
from genequorum.study.remote import Enrichment, Services

with job(snakemake):
    lists, verdicts = gather(snakemake.input.results, ["gene_lists", "verdicts"]).values()
    settings, services = (
        Enrichment(**snakemake.params.enrichment),
        Services(**snakemake.config["services"]),
    )
    found = enrich_lists(lists, pd.read_parquet(snakemake.input.genes), settings, services)
    tables = {"enrichment": found.table, "biomarkers": found.biomarkers}
    write_tables(Path(), {name: mark_support(own, verdicts) for name, own in tables.items()})
    write_json(snakemake.output.notes, found.notes)
