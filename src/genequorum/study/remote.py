"""Settings for data that is downloaded."""

from genequorum.study.base import Settings


class Services(Settings):
    """Addresses of the public services, and the download cache."""


class GdcSource(Settings):
    """A TCGA project, downloaded or already on disk."""


class GeoSource(Settings):
    """One or more GEO series, downloaded or already on disk."""


class Enrichment(Settings):
    """Pathway enrichment of each gene list."""

    gene_sets: list[str] = []
    """Libraries by name (reactome, wikipathways, hallmark) or GMT paths."""
