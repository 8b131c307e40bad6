"""The files in a tar or zip archive, read without writing them out."""

import tarfile
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from genequorum.source.packing import DAMAGED, MAX_BYTES, file_kind, unreadable


def is_archive(path: Path) -> bool:
    """Workbooks are zip files too, and are told by their ending."""
    kind = file_kind(path)
    return kind == "tar" or (kind == "zip" and path.suffix.lower() == ".zip")


def members(path: Path, wanted: Collection[Path] = ()) -> Iterator[tuple[Path, bytes]]:
    """Each file as a path below the archive's, in stored order, with its content if `wanted`."""
    try:
        if file_kind(path) == "tar":
            with tarfile.open(path) as tar:
                for member in tar:
                    if (member.isfile() or member.islnk()) and (file := tar.extractfile(member)):
                        name = _place(path, member.name, member.size)
                        yield name, file.read() if name in wanted else b""
        else:
            with zipfile.ZipFile(path) as archive:
                for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
                    name = _place(path, entry.filename, entry.file_size)
                    yield name, archive.read(entry) if name in wanted else b""
    # Zip files raise RuntimeError for a password or an unknown compression.
    except (*DAMAGED, KeyError, RuntimeError) as error:
        raise unreadable(path, error) from None


def _place(archive: Path, name: str, size: int) -> Path:
    if size > MAX_BYTES:
        raise ValueError(f"{name} unpacks to more than {MAX_BYTES / 1e9:g} GB")
    return archive / name.lstrip("/")
