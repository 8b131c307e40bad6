"""A folder or archive with a file for each sample, as one table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source.archives import is_archive, members
from genequorum.source.dataset import Dataset
from genequorum.source.local.count_file import SampleCounts, read_count_file
from genequorum.source.local.gene_ids import NOT_A_GENE, one_row_per_gene
from genequorum.source.local.grid import check_size
from genequorum.source.local.sample_ids import SampleTable
from genequorum.source.local.sample_names import name_samples
from genequorum.source.packing import decompress, read_bytes, unpacked
from genequorum.source.paths import folder_files
from genequorum.source.quantifiers import STRANDS, by_name
from genequorum.source.sample_files import count_files, sample_name
from genequorum.source.transcripts import gene_map
from genequorum.study.data import Source

MANY_FILES = 20
STRANDED = 0.8
"""The share of a library's reads that must lie on one strand."""


def read_folder(source: Source, table: SampleTable | None) -> Dataset:
    """`expression` is a folder, an archive, or one sample's file."""
    root = source.expression
    assert root
    everything, files, contents = _find(source, root)
    if not files:
        only = f", only {listed(path.name for path in everything)}" if everything else ""
        raise InputError(
            f"{root} holds no count files{only}. Give a table, or a folder with a file of gene ids "
            "and counts for each sample. Archives inside it must be unpacked first."
        )
    if len(files) >= MANY_FILES:
        from rich.console import Console
        from rich.progress import track

        title = f"Reading {len(files):,} files"
        contents = track(contents, title, len(files), console=Console(stderr=True))
    notes: list[str] = []
    first, genes, stacked, own_names = _stack(files, contents, source.transcripts, notes)
    column, provenance = 0, {}
    if tool := first.tool:
        column = _strand(stacked, genes.index, notes) if tool.counts == STRANDS else 0
        origin = f"the {tool.counts[column]} column of {tool.tool} files"
        notes.insert(0, f"Values are {origin}.")
        provenance["scale"] = ["counts", origin]
    samples, kept, dropped = name_samples(source, files, own_names, table)
    chosen = (
        stacked[column] if len(stacked) == 1 and kept.all() else stacked[column].compress(kept, 1)
    )
    values = pd.DataFrame(chosen, genes.index, samples.index, copy=False)
    dropped |= _passed_over(everything, files, samples.index)
    values = one_row_per_gene(values, files[0], notes)
    return Dataset.from_file(
        values, samples, genes, dropped=dropped, notes=notes, provenance=provenance
    )


def _find(
    source: Source, root: Path
) -> tuple[list[Path], list[Path], Iterable[tuple[Path, bytes]]]:
    """All files, those of the samples, and the content of each of those."""
    if root.is_file() and is_archive(root):
        everything = sorted({name for name, _ in members(root)})
        files = count_files(root, everything, bool(source.transcripts))
        wanted = set(files)
        stored = members(root, wanted)
        return everything, files, (own for own in stored if own[0] in wanted)
    everything, files = folder_files(source) if root.is_dir() else ([root], [root])
    return everything, files, ((path, read_bytes(path)) for path in files)


def _stack(
    files: list[Path],
    contents: Iterable[tuple[Path, bytes]],
    transcripts: Path | None,
    notes: list[str],
) -> tuple[SampleCounts, pd.DataFrame, np.ndarray, list[str]]:
    """The first file, the genes, columns x genes x samples, and each file's name for its sample.

    Transcripts are added up file by file, so that only genes are ever held for all samples.
    """
    slots, names = {path: at for at, path in enumerate(files)}, [""] * len(files)
    for number, (path, counts, values) in enumerate(_aligned(contents)):
        if not number:
            first, ids = counts, pd.Index(counts.ids.to_pylist())
            notes += first.notes
            by_gene = gene_map(ids, transcripts, notes) if transcripts else None
            described = {role: cells.to_pylist() for role, cells in first.genes.items()}
            genes = by_gene.genes if by_gene else pd.DataFrame(described, ids)
            check_size(path.parent, len(genes), len(files))
            stacked = np.empty((len(values), len(genes), len(files)))
        stacked[..., slots[path]] = [by_gene.add_up(own) for own in values] if by_gene else values
        names[slots[path]] = counts.name
    return first, genes, stacked, names


def _aligned(
    contents: Iterable[tuple[Path, bytes]],
) -> Iterator[tuple[Path, SampleCounts, np.ndarray]]:
    """Each file with its values in the first file's order of ids."""
    first = None
    for path, content in contents:
        counts = read_count_file(path, unpacked(content, path, decompress))
        if first is None:
            first, first_path, order = counts, path, np.argsort(pc.sort_indices(counts.ids))
        values = counts.values
        if len(values) != len(first.values):
            raise InputError(f"{path} and {first_path} are of different tools. Use one for all.")
        if not counts.ids.equals(first.ids):
            rows = np.asarray(pc.sort_indices(counts.ids))
            if len(rows) != len(order) or not counts.ids.take(rows[order]).equals(first.ids):
                raise InputError(
                    f"{path} ({len(rows):,} rows) and {first_path} ({len(order):,} rows) list "
                    "different genes. If one is cut off, copy it again. Count every sample against "
                    "the same annotation, and keep other files out of the folder."
                )
            values = values[:, rows[order]]
        yield path, counts, values


def _strand(stacked: np.ndarray, ids: pd.Index, notes: list[str]) -> int:
    """STAR counts each read three ways. Unstranded counts suit any library, and so a mixture."""
    is_gene = np.array([not NOT_A_GENE.fullmatch(name) for name in ids])
    forward, reverse = stacked[1:].sum(axis=1, where=is_gene[:, None] & np.isfinite(stacked[1:]))
    sizes = forward + reverse
    # A failed library has no say.
    shares = (forward / np.maximum(sizes, 1))[sizes > np.median(sizes) / 30]
    kinds = set(np.select([shares > STRANDED, shares < 1 - STRANDED], [1, 2]).tolist())
    column = kinds.pop() if len(kinds) == 1 else 0
    notes.append(
        f"{forward.sum() / max(1, sizes.sum()):.0%} of the counted reads lie on the forward strand"
        f"{', but the libraries differ in this' if kinds else ''}, so STAR's column {column + 2} "
        f"({STRANDS[column]}) was chosen."
    )
    return column


def _passed_over(everything: list[Path], files: list[Path], names: pd.Index) -> dict[str, str]:
    """Samples that only another tool has counted."""
    uses = Counter(part for path in files for part in {sample_name(path), *path.parent.parts})
    read = {*names, *(part for part, count in uses.items() if count == 1)}
    return {
        sample_name(path): f"it has a file of {own.tool}, but none like {files[0].name}"
        for path in sorted(set(everything) - set(files))
        if (own := by_name(path.name)) and read.isdisjoint([sample_name(path), *path.parts])
    }
