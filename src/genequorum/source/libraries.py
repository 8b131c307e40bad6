"""Download the gene-set libraries that can be asked for by name, and NCBI's human genes."""

from pathlib import Path

import pandas as pd

from genequorum.source.downloads import Cache, is_table, links, request
from genequorum.source.gene_tables import read_gene_table
from genequorum.study.remote import Services

HUMAN_GENES = "annotation/Human.GRCh38.p13.annot.tsv.gz"


def fetch_human_genes(services: Services) -> dict[str, str]:
    query = f"type=rnaseq_counts&format=file&file={Path(HUMAN_GENES).name}"
    return Cache(services).fetch_table(HUMAN_GENES, f"{services.ncbi}/download/?{query}")


def human_genes(services: Services) -> pd.DataFrame:
    return read_gene_table(Cache(services).path(HUMAN_GENES))


def cached_library(name: str) -> str:
    return f"gene_sets/{name}"


def fetch_library(name: str, services: Services) -> dict[str, str]:
    def download() -> tuple[str, bytes]:
        url = getattr(services, name)
        if name == "wikipathways" and not url.endswith(".gmt"):
            # The file's name changes every month.
            url += "/" + links(url + "/", r"wikipathways-\d+-gmt-Homo_sapiens\.gmt", services)[-1]
        return url, request(url, services, accept=is_table)

    return Cache(services).ensure(cached_library(name), download)
