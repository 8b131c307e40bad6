"""Fill the cache with series matrices, platform tables and NCBI's RNA-seq counts."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from genequorum.errors import InputError
from genequorum.source.downloads import Cache, NotFoundError, links, request
from genequorum.source.geo.soft import SeriesMatrix, lacks_table, read_series_matrix
from genequorum.source.libraries import fetch_human_genes
from genequorum.source.packing import unpack
from genequorum.study.remote import SERIES, GeoSource, Services

NO_VALUES = (
    "Download the submitters' own table from the series' supplementary files, and give it as "
    "`expression`, with a sample table as `samples`."
)


def listing_name(accession: str) -> str:
    return f"geo/{accession}/matrices.txt"


def counts_name(accession: str) -> str:
    return f"geo/{accession}/{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"


def platform_name(platform: str) -> str:
    return f"geo/platforms/{platform}"


def chosen_matrices(accession: str, source: GeoSource, cache: Cache) -> list[str]:
    """Cache names of the series' matrices, of which there is one for each platform."""
    names = cache.read(listing_name(accession)).decode().split()
    if len(names) > 1:
        platforms = [re.split("[-_]", name)[1] for name in names]
        names = [n for n, p in zip(names, platforms, strict=True) if p in source.platform]
        if not names:
            raise InputError(
                f"{accession} was measured on several platforms: {', '.join(platforms)}. Set "
                "`platform` to one of them, or to a list to merge them on common genes."
            )
    return [f"geo/{accession}/{name}" for name in names]


def uses_geo_platform(entry: str, platform: str, source: GeoSource, services: Services) -> bool:
    """A series on disk needs no network, unless the study asks for annotation."""
    wanted = bool(SERIES.fullmatch(entry)) or services.annotation
    return (
        wanted and bool(re.fullmatch(r"GPL\d+", platform)) and not source.annotation_file(platform)
    )


def fetch_geo(source: GeoSource, services: Services) -> dict[str, Any]:
    """The address and checksum of each file."""
    cache = Cache(services)
    record: dict[str, Any] = {}
    for entry in source.series:
        remote = bool(SERIES.fullmatch(entry))
        if remote:
            names = _fetch_matrices(entry, source, cache)
            record |= {name: cache.receipt(name) for name in names}
            paths = [cache.folder / name for name in names]
        else:
            paths = [Path(entry)] if services.annotation else []
        for matrix in map(read_series_matrix, paths):
            if matrix.is_empty and remote:
                record[counts_name(entry)] = _fetch_counts(entry, cache)
                record["annotation"] = fetch_human_genes(services)
            elif not matrix.is_empty and uses_geo_platform(
                entry, matrix.platform, source, services
            ):
                record[platform_name(matrix.platform)] = _fetch_platform(matrix, cache)
    return record


def _folder(kind: str, accession: str, services: Services) -> str:
    return f"{services.geo}/{kind}/{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"


def _whole(url: str, end: bytes, services: Services) -> Callable[[], tuple[str, bytes]]:
    def is_whole(content: bytes) -> bool:
        return end in (text := unpack(content)) or lacks_table(text)

    return lambda: (url, request(url, services, accept=is_whole))


def _fetch_matrices(accession: str, source: GeoSource, cache: Cache) -> list[str]:
    folder = _folder("series", accession, cache.services) + "/matrix/"
    pattern = rf"{accession}(?:-GPL\d+)?_series_matrix\.txt\.gz"
    try:
        cache.ensure(
            listing_name(accession),
            lambda: (folder, "\n".join(links(folder, pattern, cache.services)).encode()),
        )
    except NotFoundError:
        raise InputError(
            f"GEO has no series matrix for {accession} at {folder}. Check the accession, and "
            "that the series is public."
        ) from None
    names = chosen_matrices(accession, source, cache)
    for name in names:
        url = folder + Path(name).name
        cache.ensure(name, _whole(url, b"!series_matrix_table_end", cache.services))
    return names


def _fetch_counts(accession: str, cache: Cache) -> dict[str, str]:
    name = counts_name(accession)
    query = f"type=rnaseq_counts&acc={accession}&format=file&file={Path(name).name}"
    try:
        return cache.fetch_table(name, f"{cache.services.ncbi}/download/?{query}")
    except NotFoundError:
        raise InputError(
            f"{accession} has no values in its series matrix, and NCBI has no human RNA-seq counts "
            f"for it. {NO_VALUES}"
        ) from None


def _fetch_platform(matrix: SeriesMatrix, cache: Cache) -> dict[str, str]:
    """GEO's curated table, which few platforms have, or else the submitter's."""
    services, platform, end = cache.services, matrix.platform, b"!platform_table_end"
    curated = f"{_folder('platforms', platform, services)}/annot/{platform}.annot.gz"
    submitted = f"{services.ncbi}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    try:
        return cache.ensure(platform_name(platform), _whole(curated, end, services))
    except NotFoundError:
        return cache.ensure(platform_name(platform), _whole(submitted, end, services))
