"""Download the gene-set libraries that can be asked for by name."""

from genequorum.source.downloads import Cache, is_table, links, request
from genequorum.study.remote import Services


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
