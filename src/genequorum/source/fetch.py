"""The one step that uses the network. Every reader works from the cache that it fills."""

from collections.abc import Callable
from functools import partial
from typing import Any

from genequorum.errors import InputError
from genequorum.source.downloads import attempt_each, raise_any
from genequorum.source.gdc.download import fetch_gdc
from genequorum.source.geo.download import fetch_geo
from genequorum.source.geo.soft import series_of
from genequorum.source.libraries import ANNOTATION, fetch_human_genes, fetch_library
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, Services


def fetch_gene_sets(
    sources: list[Source], enrichment: Enrichment, services: Services
) -> dict[str, InputError]:
    """Download the named libraries, and return the reason for each that could not be had."""
    libraries = enrichment.named_libraries()
    wanted = {name: partial(fetch_library, name, services) for name in libraries}
    unnamed = any(
        (source.expression or (source.gdc and source.gdc.folder)) and not source.genes
        for source in sources
    )
    if ("wikipathways" in libraries or (libraries and unnamed)) and not enrichment.gene_table:
        wanted[ANNOTATION] = partial(fetch_human_genes, services)
    return attempt_each(wanted, services)[1]


def fetch_all(sources: list[Source], enrichment: Enrichment, services: Services) -> dict[str, Any]:
    """Download whatever is missing or damaged, and return releases and checksums.

    A failure stops nothing else. The record is the same whether or not anything was downloaded.
    """
    wanted: dict[tuple[str, int], Callable[[], Any]] = {
        ("gene_sets", 0): lambda: raise_any(fetch_gene_sets(sources, enrichment, services))
    }
    if services.annotation:
        wanted["annotation", 0] = partial(fetch_human_genes, services)
    for at, source in enumerate(sources):
        if series := series_of(source):
            wanted["geo", at] = partial(fetch_geo, series, services)
    # Projects go one by one: each has its own connections, and R runs on the main thread only.
    found, failures = attempt_each(wanted, services)
    for at, source in enumerate(sources):
        try:
            if source.gdc:
                found["gdc", at] = fetch_gdc(source.gdc, services)
        except InputError as error:
            failures["gdc", at] = error
    raise_any(failures)
    kinds = ("annotation", "geo", "gdc")
    return {kind: [own for key, own in found.items() if key[0] == kind] for kind in kinds}
