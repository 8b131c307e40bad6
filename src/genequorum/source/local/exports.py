"""Instruments' and tools' exports, cut down to plain tables."""

import re
from collections.abc import Sequence

import numpy as np

from genequorum.errors import InputError
from genequorum.names import is_plain, listed, look_up
from genequorum.source.local.grid import Grid
from genequorum.source.local.numbers import cell_kinds
from genequorum.source.local.sample_ids import SampleTable

QUANTITIES = [
    *["lfq.intensity.(.+)", "(.+).maxlfq.intensity", "reporter.intensity.corrected.(.+)"],
    *["intensity.(.+)", "(.+).intensity", "ibaq.(?!peptides)(.+)"],
]
"""MaxQuant's and FragPipe's columns for each sample, best first."""
PROTEIN_IDS = r"(majority.)?protein(.ids?)?"
FLAGS = r"reverse|(potential.)?contaminant|only.identified.by.site"
CONTROL_PROBES = r"(positive|negative|spikein|ligation|binding|purification)\d*"
OLINK_ROWS = r"uniprot.?id|olinkid|(max |plate )?l?[lu]o[dq]\b.*|missing data.*|normali[sz]ation"
FIREHOSE = {
    r"(raw|read|expected).counts?": "counts",
    r"normali[sz]ed.count|scaled.estimate|rpkm|reads.per.million.*": "linear",
    r"beta.value": "",
}
"""The quantities in the second header of Broad's TCGA tables, best first, with their scales."""


def matching(pattern: str, names: list[str]) -> list[int]:
    compiled = re.compile(pattern, re.IGNORECASE)
    return [at for at, name in enumerate(names) if compiled.fullmatch(name)]


def protein_groups(grid: Grid, table: SampleTable | None, notes: list[str]) -> Grid | None:
    """One intensity for each sample and real protein. None for any other kind of table."""
    header = grid.header
    ids = matching(PROTEIN_IDS, header)
    readings = []
    for pattern in QUANTITIES if ids else QUANTITIES[:2]:
        if columns := matching(pattern, header):
            full = [header[at] for at in columns]
            short = [re.sub(pattern, r"\1", name, flags=re.IGNORECASE) for name in full]
            readings += [(columns, short), (columns, full)]
    if not readings:
        return None
    columns, names = max(readings, key=lambda one: table.id_column(one[1])[1] if table else 0)
    first = ids[0] if ids else next(at for at in range(grid.width) if at not in columns[1:])
    symbols = [at for at, name in enumerate(header) if at != first and is_plain(name, "symbol")]
    false = set(matching(r"(REV_|CON__|contam_).*", grid.column(first, 0)))
    for flag in matching(FLAGS, header):
        false |= set(matching(r"\+", grid.column(flag, 0)))
    notes.append(
        f"Values are the columns like {header[columns[0]]!r}, where zero means not detected. "
        f"{len(false):,} decoys and contaminants were left out."
    )
    rows = np.delete(np.arange(grid.height), sorted(false))
    names = ["protein", *(header[at] for at in symbols), *names]
    return grid.select(rows, [first, *symbols, *columns], names)


def under_two_headers(grid: Grid, notes: list[str]) -> tuple[Grid, list[str] | None]:
    """Firehose names the sample above each column, and the quantity below. Also, its scale."""
    if not matching("hybridization.ref", grid.header[:1]):
        return grid, None
    if not cell_kinds(grid, [1], range(1, grid.width))[1].all():
        return grid, None
    below = grid.text([1], range(grid.width))
    scale, columns = next(
        ((scale, found) for own, scale in FIREHOSE.items() if (found := matching(own, below))),
        ("", list(range(1, grid.width))),
    )
    if len(kinds := dict.fromkeys(below[at] for at in columns)) > 1:
        raise InputError(
            f"{grid.path} has {len(kinds)} columns for each sample ({listed(kinds)}). Keep only "
            "the one that holds expression."
        )
    origin = f"the columns marked {below[columns[0]]!r}"
    notes.append(f"Values are {origin} in the second header.")
    header = ["gene", *(grid.header[at] for at in columns)]
    rows = np.delete(np.arange(grid.height), 1)
    return grid.select(rows, [0, *columns], header), [scale, origin] if scale else None


def without_annotation(grid: Grid, described: Sequence[str]) -> Grid:
    """Less a GCT's rows about samples and columns about genes, apart from those that are used."""
    if not any(grid.annotation):
        return grid
    (height, width), header = grid.annotation, grid.header
    names = grid.text(np.arange(1, grid.height)[:height], [0])
    unused = [
        at
        for at, name in enumerate(names, 1)
        if not (described and (look_up(name, described) or is_plain(name, "patient", "batch")))
    ]
    kept = [
        at
        for at, name in enumerate(header)
        if not 0 < at <= width or is_plain(name, "symbol", "gene_type")
    ]
    return grid.select(np.delete(np.arange(grid.height), unused), kept, [header[at] for at in kept])


def without_controls(grid: Grid, notes: list[str]) -> Grid:
    """Less NanoString's control probes, and Olink's control assays and rows of limits."""
    header, rows, columns = grid.header, np.arange(grid.height), np.arange(grid.width)
    if classes := matching(r"(code|probe).?class|class.name", header[:10]):
        if controls := matching(CONTROL_PROBES, grid.column(classes[0], 0)):
            notes.append(f"Left out {len(controls):,} control probes ({header[classes[0]]}).")
            return grid.select(np.delete(rows, controls), columns, header)
    elif found := matching("olinkid", grid.text(rows[:6], [0]))[:1]:
        assays = set(matching(r"OID\d+", grid.text(found, columns))) - set(
            matching(".*ctrl.*", header)
        )
        others = [name for at, name in enumerate(header) if at and at not in assays]
        notes += [f"These Olink columns are not proteins: {listed(others, 10)}."] if others else []
        kept = [0, *sorted(assays), *matching("plate.?id", header)[:1]]
        limits = [at + 1 for at in matching(OLINK_ROWS, grid.column(0))]
        names = ["sample", *(header[at] for at in kept[1:])]
        return grid.select(np.delete(rows, limits), kept, names)
    return grid
