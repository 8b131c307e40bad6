"""Any source, as a Dataset."""

import hashlib
from collections.abc import Collection, Sequence

from genequorum.errors import InputError
from genequorum.names import require_name
from genequorum.source.annotation import annotate
from genequorum.source.archives import is_archive
from genequorum.source.dataset import Dataset
from genequorum.source.geo.soft import series_of
from genequorum.source.local.count_file import is_count_file
from genequorum.source.local.files import read_table
from genequorum.source.local.folder import read_folder
from genequorum.source.local.h5ad import read_h5ad
from genequorum.source.local.sample_ids import SampleTable, with_sample_table
from genequorum.source.packing import file_kind
from genequorum.source.paths import local_files
from genequorum.source.transcripts import summed_to_genes
from genequorum.study.data import Source
from genequorum.study.remote import Services


def read_source(
    source: Source,
    services: Services,
    *,
    label: str | None = None,
    reserved: Sequence[str] = (),
    features: Collection[str] = (),
    every_probe: bool = False,
) -> Dataset:
    """Read and annotate a source.

    `label` and `reserved` name columns that describe samples, in case one table holds them beside
    the features, or a sample table repeats a sample. `features` are those that a fitted model
    expects: they settle a bare table's orientation and how its categories are coded, and every
    probe is then kept.
    """
    used = [label, *reserved] if label else []
    table = SampleTable(source.samples, used) if source.samples else None
    path, transcripts = source.expression, source.transcripts
    # The remote sources are imported late, because they load an HTTP client.
    if source.gdc:
        from genequorum.source.gdc.read import read_gdc

        dataset = with_sample_table(read_gdc(source.gdc, services), table, "the GDC files")
    elif series := series_of(source):
        from genequorum.source.geo.read import read_geo

        dataset = with_sample_table(read_geo(series, services), table, path or "the GEO series")
    elif path is None:
        raise InputError("The source names no data. Give `expression`, `gdc` or `geo`.")
    elif path.is_dir() or is_archive(path) or is_count_file(path):
        if table and table.in_order:
            raise InputError(
                f"{table.path} names no samples, and the files of {path} have no order. Give a "
                "table of sample ids and classes."
            )
        dataset, transcripts = with_sample_table(read_folder(source, table), table, path), None
    elif file_kind(path) == "h5ad":
        dataset = with_sample_table(read_h5ad(path), table, path)
    else:
        dataset = read_table(path, table, [] if table else used, features, source)
    if dataset.values.empty:
        raise InputError(f"{path} holds no genes or features. Is it the expression table?")
    dataset = summed_to_genes(dataset, transcripts) if transcripts else dataset
    dataset = annotate(dataset, source.genes, services, collapse=not (features or every_probe))
    if dataset.undetected is not None:
        dataset.undetected = dataset.undetected.loc[dataset.values.index]
    for name in source.extra_features:
        problem = f"`extra_features` names {name!r}, which is no feature column of {path}."
        require_name(
            name, dict.fromkeys(f.partition("=")[0] for f in dataset.values.index), problem
        )
        dataset.provenance["extra_features"] = source.extra_features
    described_in = source.samples or path
    dataset.provenance |= {
        "values_from": path.name if path else "the expression data",
        "samples_from": described_in.name if described_in else "the sample table",
        "sha256": checksums(source),
    }
    if table and table.conflicts:
        dataset.provenance["conflicts"] = table.conflicts
    return dataset


def checksums(source: Source) -> dict[str, str]:
    """Of the user's own files; the GDC reader records those of its count files."""
    digests = {}
    for path in local_files(source.model_copy(update={"gdc": None})):
        with path.open("rb") as file:
            name = path.name if path.name not in digests else f"{path.parent.name}/{path.name}"
            if source.expression and source.expression in path.parents:
                name = path.relative_to(source.expression).as_posix()
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
