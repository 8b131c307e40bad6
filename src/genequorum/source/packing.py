"""The bytes of a downloaded file, whether or not a browser or a server unpacked it."""

import gzip
import io
import tarfile
import zipfile
import zlib
from pathlib import Path

from genequorum.errors import InputError
from genequorum.source.local.rows import encoding_of

DAMAGED = (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def unpack(content: bytes) -> bytes:
    """Undo gzip, or take the largest member of a zip."""
    if content.startswith(b"\x1f\x8b"):
        return gzip.decompress(content)
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    return content


def is_web_page(content: bytes) -> bool:
    return content[:200].lstrip().startswith(b"<")


def unreadable(path: Path | str, error: Exception) -> InputError:
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")
    return InputError(f"{path} is damaged or cut off ({error}). Download it again.")


def read_unpacked(path: Path) -> bytes:
    try:
        content = unpack(path.read_bytes())
    except DAMAGED as error:
        raise unreadable(path, error) from None
    if is_web_page(content):
        raise InputError(f"{path} is a web page, not data. Download the file itself again.")
    return content


def read_text(path: Path) -> str:
    content = read_unpacked(path)
    return content.decode(encoding_of(content, path), errors="replace")
