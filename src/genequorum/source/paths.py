"""The local files that a source reads. Light enough for the Snakefile to import."""

from pathlib import Path

from genequorum.study.data import Source


def local_files(source: Source) -> list[Path]:
    files = []
    if source.expression:
        folder = source.expression.is_dir()
        files += sample_files(source) if folder else [source.expression]
    files += [path for path in (source.samples, source.genes) if path]
    for remote in (source.gdc, source.geo):
        files += remote.local_files() if remote else []
    return list(dict.fromkeys(files))


def sample_files(source: Source) -> list[Path]:
    """The count files in the folder that `expression` names."""
    assert source.expression
    return [
        path
        for path in sorted(source.expression.iterdir())
        if path.is_file()
        and path not in (source.samples, source.genes)
        and not path.name.startswith((".", "README"))
        and path.suffix not in (".summary", ".log", ".yaml", ".md")
    ]
