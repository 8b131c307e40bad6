from harness import job, save_tables

import pandas as pd

from genequorum.artifacts import write_json
from genequorum.enrich.run import enrich_lists
from genequorum.evidence.gather import mark_support
from genequorum.study.remote import Enrichment, Services

with job(snakemake):
    files = snakemake.input
    lists, genes, verdicts = map(pd.read_parquet, (files.lists, files.genes, files.verdicts))
    settings = Enrichment(**snakemake.params.enrichment)
    found = enrich_lists(lists, genes, settings, Services(**snakemake.config["services"]))
    tables = {"enrichment": found.table, "biomarkers": found.biomarkers}
    save_tables(snakemake.output.tables, {k: mark_support(v, verdicts) for k, v in tables.items()})
    write_json(snakemake.output.notes, found.notes)
