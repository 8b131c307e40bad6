from harness import job

from genequorum.artifacts import write_json
from genequorum.source.fetch import fetch_all
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, Services

with job(snakemake):
    wanted = snakemake.params.wanted
    sources = [Source(**source) for source in wanted["sources"]]
    services = Services(**snakemake.config["services"])
    write_json(
        snakemake.output[0], fetch_all(sources, Enrichment(**wanted["enrichment"]), services)
    )
