import sys

from harness import job

from genequorum.artifacts import write_json
from genequorum.source.fetch import fetch_all, fetch_gene_sets
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, Services

with job(snakemake):
    wanted, services = snakemake.params.wanted, Services(**snakemake.config["services"])
    sources = [Source(**source) for source in wanted["sources"]]
    if "enrichment" in wanted:
        failures = fetch_gene_sets(sources, Enrichment(**wanted["enrichment"]), services)
        record = {name: str(error) for name, error in failures.items()}
        for name, reason in record.items():
            print(f"Warning: going on without {name}. {reason}", file=sys.stderr)
    else:
        record = fetch_all(sources, Enrichment(), services)
    write_json(snakemake.output[0], record)
