from pathlib import Path

from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json, write_json
from genequorum.enrich.pathways import load_pathways
from genequorum.outcomes import load_comparison
from genequorum.results.load import load_results, write_tables
from genequorum.results.pathways import pathway_tables
from genequorum.source.identifiers import PROBES
from genequorum.study.remote import Enrichment, Services

with job(snakemake):
    files, params, out = snakemake.input, snakemake.params, Path(snakemake.output[0])
    settings, services = Enrichment(**params.enrichment), Services(**snakemake.config["services"])
    missing = read_json(files.downloads[0]) if files.downloads else {}
    probes = read_json(files.cohort)["provenance"].get("id_kind") == PROBES
    pathways = load_pathways(pd.read_parquet(files.genes), settings, services, missing, probes)
    (result,) = load_results(files.results).comparisons
    data = (load_comparison(files.comparison), np.load(files.matrix, mmap_mode="r"))
    tables = pathway_tables(result, *data, pathways, settings.alpha, params.seed)
    write_tables(out, tables, recipe=result.recipe, comparison=result.comparison)
    write_json(out / "about.json", {"enrichment": pathways.notes, "missing_gene_sets": missing})
