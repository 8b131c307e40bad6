"""One sample's file, as a quantifier or a person wrote it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from genequorum.decoding import decode
from genequorum.errors import InputError
from genequorum.source.dataset import UNDETECTED
from genequorum.source.local.exports import without_controls
from genequorum.source.local.grid import Grid, read_grid, require_whole
from genequorum.source.local.matrix import read_matrix
from genequorum.source.local.numbers import LARGEST, read_numbers
from genequorum.source.packing import kind_of_content, read_start
from genequorum.source.quantifiers import (
    COUNT_COLUMNS,
    RCC,
    STAR,
    Quantifier,
    as_tools_spell,
    by_header,
)

FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?(?:#.*\n)*([^\r\n]*)")
GENE_COLUMNS = {"gene_name": "symbol", "gene_type": "gene_type"}
PLAIN_COUNTS = re.compile(r"((raw|read).?)?counts?", re.IGNORECASE)
RCC_SAMPLE = re.compile(r"<Sample_Attributes>\W*ID[,;\t]\"?([^,;\t\r\n\"]*)")


@dataclass
class SampleCounts:
    ids: pa.ChunkedArray
    values: np.ndarray
    """A row for each column of counts that the tool writes."""
    tool: Quantifier | None
    genes: dict[str, pa.ChunkedArray] = field(default_factory=dict)
    """Symbols and types, where the file has them."""
    name: str = ""
    """What the file itself calls its sample."""
    notes: list[str] = field(default_factory=list)


def is_count_file(path: Path) -> bool:
    start = read_start(path)
    header = _first_row(start, "[\t,;]")[0]
    return kind_of_content(start) == "rcc" or bool(by_header(header, path.name))


def read_count_file(path: Path, content: bytes) -> SampleCounts:
    """`content` is unpacked. `path` is for messages, and may lie inside an archive."""
    header, start = _first_row(content, "\t")
    if (tool := by_header(header, path.name)) and not tool.section:
        # A file that was edited since goes on to the general reader, which also names any fault.
        with suppress(pa.ArrowException):
            return _as_written(pa.py_buffer(content)[start:], tool, header)
    name, notes = "", list[str]()
    if kind_of_content(content) == "rcc":
        text = decode(content, path)
        name = "".join(RCC_SAMPLE.findall(text)[:1]).strip()
        content = _section(text, RCC.section, path).encode()
    grid = without_controls(require_whole(read_grid(path, content)), notes)
    tool = by_header(grid.header, path.name)
    counts = _by_columns(grid, tool) if tool else _any_table(grid)
    counts.name, counts.notes = name or counts.name, notes + counts.notes
    return counts


def _first_row(content: bytes, separators: str) -> tuple[list[str], int]:
    """Its cells, and where it starts."""
    line = FIRST_LINE.match(content)
    assert line
    return re.split(separators, line[1][:4096].decode(errors="replace")), line.start(1)


def _as_written(text: pa.Buffer, tool: Quantifier, header: list[str]) -> SampleCounts:
    names = [STAR.ids, *STAR.counts] if tool is STAR else []
    described = [name for name in GENE_COLUMNS if name in header]
    types = dict.fromkeys([tool.ids, *described], pa.string())
    types |= dict.fromkeys(tool.counts, pa.float64())
    table = csv.read_csv(
        text,
        csv.ReadOptions(column_names=names, use_threads=False),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[]),
    )
    values = np.array([table[name].to_numpy() for name in tool.counts])
    if not values.size or not (np.abs(values) < LARGEST).all():
        raise pa.ArrowInvalid
    genes = {GENE_COLUMNS[name]: table[name] for name in described}
    return SampleCounts(table[tool.ids], values, tool, genes)


def _section(text: str, tag: str, path: Path) -> str:
    """The lines between two tags, at their own line numbers."""
    found = re.search(rf"<{tag}>[^\r\n]*(.*?)\"?</{tag}>", text, re.DOTALL)
    if not found:
        raise InputError(f"{path} is cut off: it has no whole <{tag}>. Copy it again.")
    return "\n" * text.count("\n", 0, found.start()) + found[1]


def _by_columns(grid: Grid, tool: Quantifier) -> SampleCounts:
    header = [STAR.ids, *STAR.counts] if tool is STAR else as_tools_spell(grid.header)
    start = 0 if tool is STAR and grid.header[1].isdecimal() else 1
    columns = [header.index(name) for name in tool.counts]
    values = read_numbers(grid, np.arange(start, grid.height), columns).T

    def text(name: str) -> pa.ChunkedArray:
        return pa.chunked_array([grid.column(header.index(name), start)], pa.string())

    genes = {role: text(name) for name, role in GENE_COLUMNS.items() if name in header}
    return SampleCounts(text(tool.ids), values, tool, genes)


def _any_table(grid: Grid) -> SampleCounts:
    dataset = read_matrix(grid, None)
    offered = dataset.values.columns
    names = count_column(offered) or list(filter(PLAIN_COUNTS.fullmatch, offered)) or list(offered)
    if len(names) != 1:
        raise InputError(
            f"{grid.path} has {len(names)} columns of numbers, but a file in a folder must hold "
            "the counts of one sample. Move it out, or name it as the table."
        )
    values = dataset.values[names]
    if dataset.undetected is not None:
        values = values.mask(dataset.undetected[names], UNDETECTED)
    genes = {name: pa.chunked_array([own], pa.string()) for name, own in dataset.genes.items()}
    ids = pa.chunked_array([list(values.index)], pa.string())
    return SampleCounts(ids, values.to_numpy().T, None, genes, names[0], dataset.notes)


def count_column(names: pd.Index) -> list[str]:
    """The one that holds counts, if any, among columns such as length and TPM."""
    return [name for name in COUNT_COLUMNS if name in names][:1]
