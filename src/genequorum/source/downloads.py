"""Requests that are retried, and a cache whose files are whole, checked and fetched once."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import requests
from filelock import FileLock
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from genequorum.errors import InputError
from genequorum.source.packing import DAMAGED, is_web_page, unpack
from genequorum.study.remote import Services

TIMEOUT = (15, 120)
# The GDC and GEO both answer 403 for open files now and then.
PASSING = (403, 408, 429)


class NotFoundError(InputError):
    """The service has no such file."""


class NotCachedError(InputError):
    """A file has not been downloaded yet."""


class FailedAttemptError(Exception):
    """A reply that another try may mend."""


def checksum(content: bytes) -> str:
    """MD5, because that is what the GDC publishes."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def retried(action: Callable[[], Any], what: str, services: Services) -> Any:
    failures = (FailedAttemptError, requests.RequestException)
    retrying = Retrying(
        retry=retry_if_exception_type(failures),
        stop=stop_after_attempt(services.attempts),
        wait=wait_exponential(multiplier=services.retry_seconds, max=60),
        reraise=True,
    )
    try:
        return retrying(action)
    except failures as error:
        raise InputError(
            f"Could not download {what} in {services.attempts} tries: {error}. Check the network "
            "and run the same command again; finished files are kept. Without a network, copy a "
            f"filled cache from another machine to {services.cache}."
        ) from None


def request(
    url: str,
    services: Services,
    *,
    query: dict[str, Any] | None = None,
    accept: Callable[[bytes], object] = len,
) -> bytes:
    """The body of a GET, or of a POST of `query`. Asks again while `accept` refuses it."""

    def attempt() -> bytes:
        reply = requests.request("POST" if query else "GET", url, json=query, timeout=TIMEOUT)
        status = f"HTTP {reply.status_code} {reply.reason}"
        if reply.status_code >= 500 or reply.status_code in PASSING:
            raise FailedAttemptError(status)
        if not reply.ok:
            error = NotFoundError if reply.status_code == 404 else InputError
            raise error(f"{url} answered {status}. Check the name, and the address in `services`.")
        with suppress(*DAMAGED):
            if accept(reply.content):
                return reply.content
        if is_web_page(reply.content):
            raise FailedAttemptError(
                "the reply was a web page, such as a robot check or a proxy's login. If that "
                "lasts, save the file with a browser and give its path in the study file"
            )
        raise FailedAttemptError("the reply was cut off or failed its checksum")

    return retried(attempt, url, services)


def links(url: str, pattern: str, services: Services) -> list[str]:
    """The file names that match `pattern` in a web server's folder listing."""

    def names(page: bytes) -> list[str]:
        link = rf"""href=["']?(?:[^"'>]*/)?({pattern})["'>]"""
        return sorted(set(re.findall(link, page.decode(errors="replace"))))

    return names(request(url, services, accept=names))


def is_table(content: bytes) -> bool:
    """Whether a reply unpacks, to the end, into tab-separated text."""
    text = unpack(content)
    return b"\t" in text and not is_web_page(text)


class Cache:
    """Files under relative names, so that the folder can move.

    A file's checksum is the one that its service publishes, or else stands in a receipt beside it.
    """

    def __init__(self, services: Services) -> None:
        self.services = services
        self.folder = services.cache

    def receipt(self, name: str) -> dict[str, str]:
        """Where a file came from (`url`) and its `md5`; empty if unknown."""
        try:
            return dict(json.loads((self.folder / f"{name}.receipt").read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def intact(self, name: str, md5: str | None = None) -> bytes | None:
        try:
            content = (self.folder / name).read_bytes()
        except OSError:
            return None
        return content if checksum(content) == (md5 or self.receipt(name).get("md5")) else None

    def read(self, name: str, md5: str | None = None) -> bytes:
        content = self.intact(name, md5)
        if content is None:
            raise NotCachedError(
                f"{self.folder / name} is missing from the download cache, or damaged. Run the "
                "same command again, or `genequorum fetch` on a machine with a network. Either "
                "downloads only what is needed."
            )
        return content

    def path(self, name: str) -> Path:
        self.read(name)
        return self.folder / name

    def ensure(
        self, name: str, download: Callable[[], tuple[str, bytes]], md5: str | None = None
    ) -> dict[str, str]:
        """Store what `download` returns (address, content) unless the file is intact already."""
        # Looking before locking lets a full cache be read-only.
        if self.intact(name, md5) is None:
            try:
                with self.lock(name):
                    if self.intact(name, md5) is None:
                        self._store(name, *download(), with_receipt=not md5)
            except OSError as error:
                raise InputError(
                    f"Cannot write to the download cache {self.folder}: {error.strerror}. Free "
                    "some space, or set GENEQUORUM_CACHE or `services: cache` to another folder."
                ) from None
        return {"md5": md5} if md5 else self.receipt(name)

    def fetch_table(self, name: str, url: str) -> dict[str, str]:
        return self.ensure(name, lambda: (url, request(url, self.services, accept=is_table)))

    def lock(self, name: str) -> FileLock:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f"{name}.lock")

    def _store(self, name: str, url: str, content: bytes, with_receipt: bool) -> None:
        # One scratch name for each file, so that the next run reuses what a killed one left.
        scratch = self.folder / f"{name}.partial"
        scratch.write_bytes(content)
        if with_receipt:
            receipt = json.dumps({"url": url, "md5": checksum(content)})
            (self.folder / f"{name}.receipt").write_text(receipt, encoding="utf-8")
        scratch.replace(self.folder / name)
