"""The one step that uses the network. Every reader works from the cache that it fills."""

from typing import Any

from genequorum.source.gdc.download import fetch_gdc
from genequorum.source.geo.download import fetch_geo
from genequorum.source.libraries import fetch_human_genes, fetch_library
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, Services


def fetch_all(sources: list[Source], enrichment: Enrichment, services: Services) -> dict[str, Any]:
    """Download whatever is missing or damaged, and return releases and checksums.

    The record is the same whether or not anything had to be downloaded.
    """
    libraries = enrichment.named_libraries()
    # Small files first, so that a wrong address shows before a long download.
    record: dict[str, Any] = {
        "gene_sets": {name: fetch_library(name, services) for name in libraries}
    }
    unnamed = any(source.expression and not source.genes for source in sources)
    has_other_ids = "wikipathways" in libraries or (libraries and unnamed)
    if services.annotation or (has_other_ids and not enrichment.gene_table):
        record["annotation"] = fetch_human_genes(services)
    record["geo"] = [fetch_geo(source.geo, services) for source in sources if source.geo]
    record["gdc"] = [fetch_gdc(source.gdc, services) for source in sources if source.gdc]
    return record
