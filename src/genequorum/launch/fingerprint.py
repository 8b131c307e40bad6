"""Digests of the code and files that a job depends on. Snakemake sees neither by itself."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from genequorum.layout import PACKAGE

OWN_IMPORT = re.compile(r"^\s*from genequorum\.([\w.]+) import \(?\s*(\w+)", re.MULTILINE)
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
    for module, member in OWN_IMPORT.findall(text):
        # Settings reach a job as values, so the schema's code is left out.
        if not module.startswith("study"):
            stem = PACKAGE.joinpath(*module.split("."))
            used += [stem.with_suffix(".py"), stem / "__init__.py", stem / f"{member}.py"]
    for name, pattern in WHOLE_FOLDERS.items():
        if path == PACKAGE / name:
            used += path.parent.glob(pattern)
    return text, [file for file in used if file.is_file()]


def code_fingerprint(start: Path) -> str:
    """A digest of a file, of all that it imports from the package, and of library versions."""
    reached, waiting = {start}, [start]
    while waiting:
        new = set(read_module(waiting.pop())[1]) - reached
        reached |= new
        waiting += new
    texts = sorted(read_module(path)[0] for path in reached)
    imported = {name for text in texts for name in LIBRARY_IMPORT.findall(text)}
    libraries = sorted(DISTRIBUTIONS[name] for name in imported & DISTRIBUTIONS.keys())
    versions = [installed_version(name) for name in ("genequorum", *libraries)]
    return hashlib.sha256("\0".join([*texts, *versions]).encode()).hexdigest()[:16]


def file_fingerprint(paths: Iterable[Path]) -> str:
    """Unlike a comparison of dates, this notices a file that was replaced by an older one."""
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
