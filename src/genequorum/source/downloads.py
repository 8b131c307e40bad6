"""Requests that are retried, and a cache whose files are whole, checked and fetched once."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import requests
from filelock import FileLock
from rich.console import Console
from rich.progress import track
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from genequorum.errors import InputError
from genequorum.source.packing import DAMAGED, is_web_page, unpack
from genequorum.study.remote import Services

TIMEOUT = (15, 120)
# The GDC and GEO both answer 403 for open files now and then.
PASSING = (403, 408, 429)
LONGEST_WAIT = 1800  # seconds; a server that asks for more is as good as down
PATIENCE = 300  # seconds in failed requests, so that a server that hangs does not get every try
ANNOUNCED_WAIT = 8
Key = TypeVar("Key")


class NotFoundError(InputError):
    """The service has no such file."""


class NotCachedError(InputError):
    """A file has not been downloaded yet."""


class FailedAttemptError(Exception):
    """A reply that another try may mend."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason + f", with a wait of {retry_after:,.0f} s" * bool(retry_after))
        self.retry_after = retry_after


def checksum(content: bytes) -> str:
    """MD5, because that is what the GDC publishes."""
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def retried(action: Callable[[], Any], what: str, services: Services) -> Any:
    failures = (FailedAttemptError, requests.RequestException)
    doubling = wait_exponential(multiplier=services.retry_seconds, max=60)

    def asked_for(state: RetryCallState) -> float:
        return getattr(state.outcome and state.outcome.exception(), "retry_after", 0)

    def announce(state: RetryCallState) -> None:
        if state.upcoming_sleep >= ANNOUNCED_WAIT:
            print(f"{what} failed. Next try in {state.upcoming_sleep:.0f} s.", file=sys.stderr)

    def in_vain(state: RetryCallState) -> bool:
        unanswered = (state.seconds_since_start or 0) - state.idle_for > PATIENCE
        return (unanswered and state.attempt_number > 2) or asked_for(state) > LONGEST_WAIT

    spent = stop_after_attempt(services.attempts)
    retrying = Retrying(
        retry=retry_if_exception_type(failures),
        stop=lambda state: spent(state) or in_vain(state),
        wait=lambda state: max(doubling(state), asked_for(state)),
        before_sleep=announce,
        reraise=True,
    )
    try:
        return retrying(action)
    except failures as error:
        raise InputError(
            f"Could not download {what} in {retrying.statistics['attempt_number']} tries: {error}. "
            "Check the network and run the same command again; finished files are kept. Without a "
            f"network, copy a filled cache from another machine to {services.cache}."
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
            wait = 0.0
            with suppress(InvalidHeader):
                wait = Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
            raise FailedAttemptError(status, wait)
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


def attempt_each(
    tasks: Mapping[Key, Callable[[], Any]], services: Services, title: str = ""
) -> tuple[dict[Key, Any], dict[Key, InputError]]:
    """Each task's result or failure. One failure stops no other task, but a dead server does."""
    found, failures, in_a_row = {}, {}, 0
    pool = ThreadPoolExecutor(services.connections)
    try:
        jobs = {pool.submit(task): key for key, task in tasks.items()}
        shown = {"console": Console(stderr=True), "disable": not title}
        for job in track(as_completed(jobs), title, len(jobs), **shown):  # type: ignore[arg-type]
            try:
                found[jobs[job]], in_a_row = job.result(), 0
            except InputError as error:
                failures[jobs[job]], in_a_row = error, in_a_row + 1
            if in_a_row > max(services.connections, 4):
                break
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return {key: found[key] for key in tasks if key in found}, failures


def raise_any(failures: Mapping[Any, InputError]) -> None:
    for first in failures.values():
        others = f" {len(failures) - 1} more download(s) failed." * (len(failures) > 1)
        raise type(first)(f"{first}{others}")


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
