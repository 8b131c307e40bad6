"""Download the gene-set libraries that can be asked for by name, and NCBI's human genes."""

from urllib.parse import urljoin

import pandas as pd

from genequorum.source.downloads import Cache, is_table, links, request
from genequorum.source.gene_tables import read_gene_table
from genequorum.study.remote import Services

HUMAN_GENES = "annotation/Homo_sapiens.gene_info.gz"
GENE_INFO = "gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
ANNOTATION = "gene annotation"


def fetch_human_genes(services: Services) -> dict[str, str]:
    address = services.gene_info or urljoin(services.geo, GENE_INFO)
    return Cache(services).fetch_table(HUMAN_GENES, address)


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
