"""Files that appear whole or not at all."""

from __future__ import annotations

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

FilePath = str | Path
SCRATCH = ".partial-"
NEARLY_FULL = 100_000  # bytes


@contextmanager
def atomic(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, and move it to `path` on success."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{SCRATCH}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except Exception as error:
        # Each library reports a full disk in a way of its own.
        if shutil.disk_usage(path.parent).free < NEARLY_FULL:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: FilePath, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: FilePath, content: Any, indent: int | None = 1) -> None:
    text = json.dumps(
        content, indent=indent, ensure_ascii=False, default=lambda array: array.tolist()
    )
    write_text(path, text + "\n")


def read_json(path: FilePath) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def write_arrays(path: FilePath, arrays: Mapping[str, Any]) -> None:
    with atomic(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


def read_arrays(path: FilePath) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def write_parquet(path: FilePath, table: pd.DataFrame) -> None:
    with atomic(path) as scratch:
        table.to_parquet(scratch)


def is_stdout(path: Path) -> bool:
    return path.exists() and path.samefile("/dev/stdout")


def write_tsv(path: FilePath, table: pd.DataFrame, digits: int = 6, through: bool = False) -> None:
    """With `through`, a link, pipe or device that is at `path` is written to, not replaced."""
    path = Path(path)
    special = path.is_symlink() or (
        path.exists() and (not path.is_file() or path.stat().st_nlink > 1)
    )
    mode = "a" if through and is_stdout(path) else "w"  # the shell may be appending to a file
    with nullcontext(path) if through and special else atomic(path) as target:
        table.to_csv(
            target,
            mode=mode,
            sep="\t",
            index=False,
            float_format=f"%.{digits}g",
            lineterminator="\n",
        )
