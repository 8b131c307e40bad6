"""Digests of the code and files that a job depends on. Snakemake sees neither by itself."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from genequorum.artifacts import read_json, write_json
from genequorum.layout import PACKAGE

# Parsing every module would take longer than all the rest of a run that has nothing to do.
OWN_IMPORT = re.compile(r"^\s*from genequorum([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
LIBRARY_IMPORT = re.compile(r"^\s*(?:from|import) (\w+)", re.MULTILINE)
# Libraries whose release can change a result.
DISTRIBUTIONS = {
    "gseapy": "gseapy",
    "imblearn": "imbalanced-learn",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
# These load their members by name, or as templates.
WHOLE_FOLDERS = {
    "search/selectors/__init__.py": "*.py",
    "search/fitness/__init__.py": "*.py",
    "report/page.py": "templates/*",
}

installed_version = cache(version)


@cache
def read_module(path: Path) -> tuple[str, list[Path]]:
    """A file's text, and the package's files that it uses."""
    text = path.read_text(encoding="utf-8")
    used = []
    for module, members in OWN_IMPORT.findall(text):
        stem = PACKAGE.joinpath(*module.split("."))
        names = ["__init__", *re.findall(r"\w+", members)]
        used += [stem.with_suffix(".py"), *(stem / f"{name}.py" for name in names)]
    for name, pattern in WHOLE_FOLDERS.items():
        if path == PACKAGE / name:
            used += path.parent.glob(pattern)
    return text, [file for file in used if file.is_file()]


@cache
def libraries_in(text: str) -> set[str]:
    return set(LIBRARY_IMPORT.findall(text))


def files_reached(start: Path) -> set[Path]:
    reached, waiting = {start}, [start]
    while waiting:
        new = set(read_module(waiting.pop())[1]) - reached
        reached |= new
        waiting += new
    return reached


def code_fingerprint(start: Path) -> str:
    """A digest of a file, of all that it imports from the package, and of library versions."""
    texts = sorted(read_module(path)[0] for path in files_reached(start))
    imported = set().union(*map(libraries_in, texts))
    libraries = sorted(DISTRIBUTIONS[name] for name in imported & DISTRIBUTIONS.keys())
    versions = [installed_version(name) for name in ("genequorum", *libraries)]
    return hashlib.sha256("\0".join([*texts, *versions]).encode()).hexdigest()[:16]


def file_fingerprint(paths: Iterable[Path], memory: Path) -> str:
    """A digest of the files' names and contents, whatever their dates say.

    `memory` keeps each file's digest until its change time moves, which no program can set back.
    """
    known = read_json(memory) if memory.exists() else {}
    before, digests, paths = dict(known), [], list(paths)
    # Every quant.sf has one name, and its folder names the sample.
    top = os.path.commonpath([path.absolute().parent for path in paths]) if paths else ""
    for path in paths:
        status = path.stat()
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        if known.get(str(path), [])[:-1] != stamp:
            with path.open("rb") as file:
                known[str(path)] = [*stamp, hashlib.file_digest(file, "sha256").hexdigest()]
        digests.append((path.absolute().relative_to(top).as_posix(), known[str(path)][-1]))
    if known != before and (memory.parent / ".genequorum").exists():
        write_json(memory, known)
    return hashlib.sha256(ascii(digests).encode()).hexdigest()[:16]
