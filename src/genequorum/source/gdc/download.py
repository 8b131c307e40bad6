"""Fill the cache with a project's listing and count files."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source.downloads import Cache, attempt_each, checksum, raise_any, request
from genequorum.source.gdc.api import list_project
from genequorum.source.gdc.catalogue import CountFile, catalogue
from genequorum.source.gdc.clinical import describe_patients, diagnoses_of_cases
from genequorum.source.gdc.tcgabiolinks import download_with_tcgabiolinks
from genequorum.study.remote import GdcSource, Services


def needs_listing(source: GdcSource) -> bool:
    """Whether the API has to describe the samples, because files on disk do not."""
    return bool(source.project) and not (source.descriptions() and source.portal_files("clinical"))


def listing_name(source: GdcSource) -> str:
    return f"gdc/{source.project}/listing.json"


def cached_name(source: GdcSource, file: CountFile) -> str:
    if not file.md5.isalnum():
        raise InputError(f"The GDC gives no MD5 for {file.name}. Check `services: gdc`.")
    return f"gdc/{source.project}/{file.md5}.tsv"


def of_wanted_types(files: list[CountFile], source: GdcSource) -> list[CountFile]:
    wanted = [file for file in files if file.is_of(source.sample_types)]
    if not wanted:
        present = listed(sorted({file.sample_type for file in files}), 10) or "none"
        raise InputError(
            f"{source.project or source.folder} has no samples of the types "
            f"{listed(source.sample_types, 10)}. Check `project`, or set `sample_types` "
            f"from those present: {present}."
        )
    return wanted


def fetch_gdc(source: GdcSource, services: Services) -> dict[str, Any]:
    if not source.project or not needs_listing(source):
        return {"project": source.project}
    cache, project = Cache(services), source.project
    receipt = cache.ensure(
        listing_name(source),
        lambda: (services.gdc, json.dumps(list_project(project, services)).encode()),
    )
    listing = json.loads(cache.read(listing_name(source)))
    if source.stage_field and not source.portal_files("clinical"):
        # A misspelt field should not wait for the download.
        describe_patients(diagnoses_of_cases(listing["cases"]), source.stage_field)
    record = {"project": project, "release": listing["release"], "listing": receipt}
    if source.folder:
        return record
    files = of_wanted_types(catalogue(source, listing["files"]), source)
    names = {file: cached_name(source, file) for file in files}
    missing = {file: name for file, name in names.items() if not cache.intact(name, file.md5)}
    if missing and source.client == "tcgabiolinks":
        download_with_tcgabiolinks(project, missing, cache)
    elif missing:
        _download(project, missing, cache)
    return {**record, "md5": {file.file_id: file.md5 for file in files}}


def _download(project: str, missing: dict[CountFile, str], cache: Cache) -> None:
    def downloader(file: CountFile) -> Callable[[], tuple[str, bytes]]:
        url = f"{cache.services.gdc}/data/{file.file_id}"
        return lambda: (url, request(url, cache.services, accept=lambda b: checksum(b) == file.md5))

    tasks = {f: partial(cache.ensure, name, downloader(f), f.md5) for f, name in missing.items()}
    title = f"Downloading {len(tasks):,} files of {project}"
    raise_any(attempt_each(tasks, cache.services, title)[1])
