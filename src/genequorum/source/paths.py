"""The local files that a source reads. Light enough for the Snakefile to import."""

from pathlib import Path

from genequorum.source.sample_files import count_files, files_under
from genequorum.study.data import Source
from genequorum.study.remote import COUNT_FILE, GdcSource


def local_files(source: Source) -> list[Path]:
    files = [source.expression] if source.expression else []
    if source.expression and source.expression.is_dir():
        files = folder_files(source)[1]
        if cart := gdc_cart(source, files):
            files = files + cart.descriptions()
    files += _tables(source)
    for remote in (source.gdc, source.geo):
        files += remote.local_files() if remote else []
    return list(dict.fromkeys(files))


def _tables(source: Source) -> list[Path]:
    return [path for path in (source.samples, source.genes, source.transcripts) if path]


def folder_files(source: Source) -> tuple[list[Path], list[Path]]:
    """The files below the folder that `expression` names, and those that hold a sample each."""
    assert source.expression
    tables = {path.resolve() for path in _tables(source)}
    names = {path.name for path in _tables(source)}
    everything = [
        path
        for path in files_under(source.expression)
        if path.name not in names or path.resolve() not in tables
    ]
    return everything, count_files(source.expression, everything, bool(source.transcripts))


def gdc_cart(source: Source, files: list[Path]) -> GdcSource | None:
    """The folder as a cart, if it holds the GDC's files and says whose they are."""
    if not files or not COUNT_FILE.fullmatch(files[0].name):
        return None
    cart = GdcSource(folder=source.expression)
    return cart if cart.descriptions() else None
