"""A TCGA project as a dataset, from the cache or from files on disk."""

import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd

from genequorum.errors import InputError
from genequorum.source.dataset import Dataset
from genequorum.source.downloads import Cache, checksum
from genequorum.source.gdc import clinical
from genequorum.source.gdc.catalogue import (
    POOLED,
    CountFile,
    catalogue,
    plain_file_name,
    sample_ids,
)
from genequorum.source.gdc.counts import assemble
from genequorum.source.gdc.download import cached_name, listing_name, needs_listing, of_wanted_types
from genequorum.source.packing import DAMAGED, unpack, unreadable
from genequorum.study.remote import COUNT_FILE, GdcSource, Services


def read_gdc(source: GdcSource, services: Services) -> Dataset:
    """Never uses the network: `fetch_all` has filled the cache with what is not on disk."""
    cache = Cache(services)
    listing = json.loads(cache.read(listing_name(source))) if needs_listing(source) else {}
    if not source.project and not source.descriptions():
        raise InputError(
            f"Nothing says which sample each file in {source.folder} holds. Give `project` to ask "
            "the GDC, or the cart's `metadata` or `sample_sheet`."
        )
    files = catalogue(source, listing.get("files", []))
    ids = sample_ids(files)
    wanted = {file.name: file for file in of_wanted_types(files, source)}
    samples, notes = _sample_table(ids, source, listing)
    notes += listing.get("warnings", [])

    seen: dict[str, str] = {}
    if source.folder:
        texts = _on_disk(source, wanted, seen)
    else:
        seen = {file.name: file.md5 for file in wanted.values()}
        texts = ((f, f.name, cache.read(cached_name(source, f), f.md5)) for f in wanted.values())
    counts, genes = assemble((ids[file], place, text) for file, place, text in texts)
    checksums = {ids[file]: seen[name] for name, file in wanted.items() if name in seen}
    if counts.empty:
        raise InputError(
            f"{source.folder} holds none of the {len(wanted):,} count files described, such as "
            f"{next(iter(wanted))}. Check `folder`, and that the descriptions are of this cart."
        )

    absent = f"its count file is not in {source.folder}"
    dropped = {
        ids[file]: absent if file.name in wanted else f"its sample type is {file.sample_type}"
        for file in files
        if ids[file] not in checksums
    }
    dropped |= {ids[file]: POOLED for file in files if file.pooled}
    for name in sorted(seen.keys() - {file.name for file in files}):
        dropped[name] = "the project, metadata and sample sheet do not list this file"
    if len(checksums) < len(wanted):
        notes.append(f"Only {len(checksums):,} of {len(wanted):,} count files are in the folder.")
    provenance = {
        "project": source.project,
        "release": listing.get("release", "not stated"),
        "md5": checksums,
    }
    return Dataset(counts, samples.loc[counts.columns], genes, dropped, notes, {"gdc": provenance})


def _sample_table(
    ids: dict[CountFile, str], source: GdcSource, listing: dict[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    tables = [clinical.read_clinical(path) for path in source.portal_files("clinical")]
    diagnoses = pd.concat(tables or [clinical.diagnoses_of_cases(listing.get("cases", []))])
    patients, field = clinical.describe_patients(
        diagnoses.reset_index(drop=True), source.stage_field
    )
    samples = pd.DataFrame(
        [(f.patient, f.barcode, f.sample_type, str(f.is_ffpe)) for f in ids],
        index=list(ids.values()),
        columns=["patient", "barcode", "sample_type", "is_ffpe"],
    )
    if tables and not samples["patient"].isin(diagnoses["patient"]).any():
        raise InputError(
            f"{source.portal_files('clinical')[0]} has none of these patients, such as "
            f"{samples['patient'].iloc[0]}. Give the clinical table of the same project."
        )
    samples = samples.join(patients, on="patient").fillna("")
    normal = samples["sample_type"].str.contains("normal", case=False)
    samples.loc[normal, ["stage", "os_time", "os_event"]] = ""
    samples.insert(
        5, "stage_group", samples["stage"].map(clinical.stage_group).mask(normal, "Normal")
    )
    projects = [file.project for file in ids]
    if len(set(projects) - {""}) > 1:
        samples["project"] = projects

    notes = [f"Stages are the {field} of each patient's primary diagnosis."]
    if diagnoses.empty:
        notes = ["No stage is known. For stages, give `project` or the cart's `clinical` table."]
    if not all(file.preservation or file.pooled for file in ids):
        notes.append(
            "Preservation methods are not stated, so FFPE is inferred from aliquot barcodes, "
            "where known. A current sample sheet states them."
        )
    if any(name != file.barcode and not file.pooled for file, name in ids.items()):
        notes.append("Some samples have several files. The cart's `metadata` tells their aliquots.")
    return samples, notes


def _on_disk(
    source: GdcSource, wanted: dict[str, CountFile], seen: dict[str, str]
) -> Iterator[tuple[CountFile, str, bytes]]:
    """Each wanted file once. `seen` collects the names of all count files, with checksums."""
    place = ""
    try:
        for path in source.count_files():
            place = str(path)
            for name, stream in _members(path):
                if name in seen or not COUNT_FILE.fullmatch(name):
                    continue
                seen[name] = ""
                if file := wanted.get(name):
                    place = str(path) if name in path.name else f"{name} in {path}"
                    text = unpack(stream.read())
                    seen[name] = checksum(text)
                    # HTSeq files were published packed, and repacking changes their MD5.
                    if file.md5 not in ("", seen[name]) and name.endswith(".tsv"):
                        raise ValueError("its MD5 is not the one that the GDC published")
                    yield file, place, text
    except DAMAGED as error:
        raise unreadable(place, error) from None


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """A count file itself, or the files in a cart's archive."""
    if COUNT_FILE.fullmatch(path.name):
        with path.open("rb") as file:
            yield plain_file_name(path.name), file
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield plain_file_name(member.name), stream
