"""Instruments' and tools' exports, cut down to plain tables."""

import re

import numpy as np

from genequorum.names import is_plain, listed
from genequorum.source.local.grid import Grid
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
