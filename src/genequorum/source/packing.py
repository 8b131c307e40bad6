"""The bytes and text of a file, whether or not a browser or a server unpacked it."""

import gzip
import io
import tarfile
import zipfile
import zlib
from pathlib import Path

from genequorum.decoding import decode
from genequorum.errors import InputError

DAMAGED = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
MAX_BYTES = 10_000_000_000
SIGNATURES = {
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "zip",
    b"PAR1": "parquet",
    b"\x89HDF": "h5ad",
}


def file_kind(path: Path) -> str:
    """By content, because browsers and people rename files. Workbooks count as `zip`."""
    return SIGNATURES.get(read_start(path)[:4], "text")


def read_start(path: Path) -> bytes:
    """The first bytes of a file, unpacked if it is gzipped."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_BYTES / 1e9:g} GB. Keep part.")
        with path.open("rb") as file:
            start = file.read(4096)
        return zlib.decompressobj(31).decompress(start, 200) if start[:2] == b"\x1f\x8b" else start
    except (OSError, zlib.error) as error:
        raise unreadable(path, error) from None


def unpack(content: bytes) -> bytes:
    """Undo gzip, or take the largest member of a zip."""
    if content.startswith(b"\x1f\x8b"):
        unpacked = io.BytesIO()
        with gzip.open(io.BytesIO(content)) as file:
            while unpacked.write(file.read(2**20)):
                if unpacked.tell() > MAX_BYTES:
                    raise ValueError(f"it unpacks to more than {MAX_BYTES / 1e9:g} GB")
        return unpacked.getvalue()
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    return content


def is_web_page(content: bytes) -> bool:
    return content[:200].lstrip().startswith(b"<")


def unreadable(path: Path | str, error: Exception) -> InputError:
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")
    return InputError(f"{path} is damaged or cut off ({error}). Copy or download it again.")


def read_unpacked(path: Path) -> bytes:
    try:
        content = unpack(path.read_bytes())
    except DAMAGED as error:
        raise unreadable(path, error) from None
    if is_web_page(content):
        raise InputError(f"{path} is a web page, not data. Download the file itself again.")
    return content


def read_text(path: Path) -> str:
    return decode(read_unpacked(path), path)
