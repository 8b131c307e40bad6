"""GEO series as a dataset, from the cache or from files on disk."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source import identifiers as ids
from genequorum.source.annotation import name_genes
from genequorum.source.dataset import Dataset
from genequorum.source.downloads import Cache, checksum
from genequorum.source.gene_tables import NoSymbolsError, read_gene_table
from genequorum.source.geo import download
from genequorum.source.geo.merge import merge
from genequorum.source.geo.soft import (
    NoTableError,
    SeriesMatrix,
    read_series_matrix,
    read_values,
)
from genequorum.source.libraries import human_genes
from genequorum.source.packing import unpack
from genequorum.study.remote import SERIES, GeoSource, Services


def read_geo(source: GeoSource, services: Services) -> Dataset:
    """Never uses the network. Every probe is kept, unless different platforms are merged."""
    cache = Cache(services)
    parts: dict[str, Dataset] = {}
    for entry, matrix in _matrices(source, cache):
        name = f"{matrix.accession}-{matrix.platform}"
        if name in parts:
            raise InputError(
                f"`series` gives {name} twice, the second time as {entry}. Remove one."
            )
        parts[name] = part = (_counts if matrix.is_empty else _array)(entry, matrix, source, cache)
        part.provenance["geo"] = {name: {"md5": checksum(matrix.path.read_bytes())}}
    dataset = merge(parts) if len(parts) > 1 else part
    titles = dataset.samples["title"]
    for column, pattern in source.from_title.items():
        found = titles.str.extract(pattern, flags=re.IGNORECASE).iloc[:, 0].fillna("").str.strip()
        if not found.ne("").any():
            raise InputError(
                f"`from_title: {column}` matches no title. Titles look like {listed(titles)}."
            )
        dataset.samples[column] = found
    return dataset


def _matrices(source: GeoSource, cache: Cache) -> Iterator[tuple[str, SeriesMatrix]]:
    for entry in source.series:
        paths = [Path(entry)]
        if SERIES.fullmatch(entry):
            paths = [cache.path(name) for name in download.chosen_matrices(entry, source, cache)]
        for matrix in map(read_series_matrix, paths):
            if source.platform and matrix.platform not in source.platform:
                raise InputError(f"{entry} is on {matrix.platform}, which `platform` leaves out.")
            yield entry, matrix


def _unnamed(values: pd.DataFrame, matrix: SeriesMatrix, kind: str) -> Dataset:
    samples = matrix.samples.loc[values.columns]
    return Dataset.from_file(values, samples, None, provenance={"id_kind": kind})


def _array(entry: str, matrix: SeriesMatrix, source: GeoSource, cache: Cache) -> Dataset:
    # Numeric probe ids must not be taken for Entrez ids.
    notes: list[str] = []
    dataset = replace(_unnamed(read_values(matrix, notes), matrix, ids.PROBES), notes=notes)
    try:
        if given := source.annotation_file(matrix.platform):
            return name_genes(dataset, read_gene_table(given), str(given), ids.PROBES)[0]
        if download.uses_geo_platform(entry, matrix.platform, source, cache.services):
            table = read_gene_table(cache.path(download.platform_name(matrix.platform)))
            return name_genes(dataset, table, matrix.platform, ids.PROBES)[0]
    except NoTableError:
        notes.append(f"GEO has no table of probes for {matrix.platform}, so rows keep their ids.")
    except NoSymbolsError:
        if given:
            raise
        notes.append(f"GEO's table for {matrix.platform} has no gene symbols.")
    # Some platforms name their rows by gene.
    if (kind := ids.kind_of(dataset.values.index)) not in (ids.ENTREZ, ids.NUMBERS):
        dataset.provenance["id_kind"] = kind
    return dataset


def _counts(entry: str, matrix: SeriesMatrix, source: GeoSource, cache: Cache) -> Dataset:
    if not SERIES.fullmatch(entry):
        raise InputError(
            f"{entry} has an empty table, as RNA-seq series do. For NCBI's counts of a human "
            f"series, give its accession: `source: {{geo: {{series: {matrix.accession}}}}}`. "
            f"Otherwise: {download.NO_VALUES}"
        )
    text = unpack(cache.read(download.counts_name(entry)))
    counts = pd.read_csv(io.BytesIO(text), sep="\t", index_col=0).rename(index=str)
    counted = matrix.samples.index.isin(counts.columns)
    if not counted.any():
        raise InputError(
            f"NCBI has no counts for {entry} on {matrix.platform}. {download.NO_VALUES}"
        )
    values = counts[matrix.samples.index[counted]].rename_axis(None).astype(float)
    dataset = _unnamed(values, matrix, ids.ENTREZ)
    dataset.dropped = dict.fromkeys(matrix.samples.index[~counted], "NCBI has no counts for it")
    dataset.notes.append("Values are NCBI's counts on GRCh38.p13, not the submitters' own.")
    return name_genes(dataset, human_genes(cache.services), "NCBI's human genes", ids.ENTREZ)[0]
