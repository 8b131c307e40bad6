"""The bytes and text of a file, whether or not a browser or a server unpacked it."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import IO

from genequorum.decoding import decode
from genequorum.errors import InputError

DAMAGED = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
MAX_BYTES = 10_000_000_000
PACKERS = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
"""Loaded by name, because some Pythons are built without the last two."""
SIGNATURES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "zip",
    rb"PAR1": "parquet",
    rb"\x89HDF": "h5ad",
    rb"RD[XAB][23]\r?\n|[XB]\n[\0\2\3]\0|A\r?\n[23]\r?\n\d{6}": "r",
    rb"(?s).{257}ustar[ \0]": "tar",
    rb'(\xef\xbb\xbf|\xff\xfe)?[\s"]*<\0?H\0?e\0?a\0?d\0?e\0?r\0?>': "rcc",
}


def file_kind(path: Path) -> str:
    """By content, because browsers and people rename files. Workbooks count as `zip`."""
    return kind_of_content(read_start(path))


def kind_of_content(content: bytes) -> str:
    return next((kind for start, kind in SIGNATURES.items() if re.match(start, content)), "text")


def _packer(start: bytes) -> str | None:
    return next((name for own, name in PACKERS.items() if re.match(own, start)), None)


def _blocks(file: IO[bytes], packer: str, size: int) -> Iterator[bytes]:
    try:
        with import_module(packer).open(file) as plain:
            while block := plain.read(size):
                yield block
    except Exception as error:  # Each module has its own kinds.
        raise ValueError(error) from None


def read_start(path: Path) -> bytes:
    """The first bytes of a file, unpacked if it is compressed."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_BYTES / 1e9:g} GB. Keep part.")
        with path.open("rb") as file:
            start = file.read(4096)
            file.seek(0)
            return next(_blocks(file, packer, 4096), b"") if (packer := _packer(start)) else start
    except InputError:
        raise
    except DAMAGED as error:
        raise unreadable(path, error) from None


def decompress(content: bytes) -> bytes:
    """Undo gzip, bzip2 or xz."""
    if not (packer := _packer(content)):
        return content
    plain = io.BytesIO()
    for block in _blocks(io.BytesIO(content), packer, 2**20):
        plain.write(block)
        if plain.tell() > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES / 1e9:g} GB")
    return plain.getvalue()


def unpack(content: bytes) -> bytes:
    """Decompress, or take the largest member of a zip."""
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    return decompress(content)


def is_web_page(content: bytes) -> bool:
    return content[:200].lstrip().startswith(b"<") and kind_of_content(content) != "rcc"


def unreadable(path: Path | str, error: Exception) -> InputError:
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")
    return InputError(f"{path} is damaged or cut off ({error}). Copy or download it again.")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def unpacked(content: bytes, path: Path, undo: Callable[[bytes], bytes] = unpack) -> bytes:
    """`path` is where the content came from."""
    try:
        content = undo(content)
    except DAMAGED as error:
        raise unreadable(path, error) from None
    if is_web_page(content):
        raise InputError(f"{path} is a web page, not data. Download the file itself again.")
    return content


def read_unpacked(path: Path) -> bytes:
    return unpacked(read_bytes(path), path)


def read_text(path: Path) -> str:
    return decode(read_unpacked(path), path)
