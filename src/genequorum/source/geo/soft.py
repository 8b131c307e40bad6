"""GEO's two text formats: series matrices and platform tables."""

import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from genequorum.decoding import decode
from genequorum.errors import InputError
from genequorum.names import BLANKS, NA_WORDS, listed, tidy
from genequorum.source.packing import read_start, read_unpacked
from genequorum.study.data import Source
from genequorum.study.remote import GeoSource

MISSING = {spell(word) for word in BLANKS | NA_WORDS for spell in (str, str.upper, str.title)}
MISSING |= {"NaN", "Inf", "-Inf"}
OWN_COLUMNS = {"title": "title", "source_name": "source_name_ch1", "platform": "platform_id"}


class NoTableError(InputError):
    """A platform's record is whole, and lists no probes."""


@dataclass
class SeriesMatrix:
    path: Path
    accession: str
    samples: pd.DataFrame
    table: bytes
    """The value table as text, with its header."""
    descriptions: list[list[str]]
    """Lines with a cell for each sample. Submitters often name their own columns there."""

    @property
    def platform(self) -> str:
        return self.samples["platform"].iloc[0]

    @property
    def is_empty(self) -> bool:
        """GEO keeps no values in the matrix of a sequencing series."""
        return not re.search(rb"\n\s*\S", self.table)


def _starts_with(path: Path, pattern: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?[\s"]*' + pattern, read_start(path)))


def is_series_matrix(path: Path) -> bool:
    return _starts_with(path, rb"!(Series|Sample)_")


def series_of(source: Source) -> GeoSource | None:
    """A series matrix may also be given as a plain `expression` file."""
    path = source.expression
    if path and path.is_file() and is_series_matrix(path):
        return GeoSource.model_validate({"series": [str(path)]})
    return source.geo


def _table_between(content: bytes, name: str, path: Path) -> tuple[int, bytes]:
    """Where the table's marker starts, and the table."""
    start, stop = (content.find(f"!{name}_table_{end}".encode()) for end in ("begin", "end"))
    if not 0 <= start < stop:
        raise InputError(f"{path} is cut off: it has no whole {name} table. Download it again.")
    return start, content[content.find(b"\n", start) + 1 : content.rfind(b"\n", 0, stop) + 1]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return tidy(cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell)


def _cells(line: str) -> list[str]:
    return [_unquoted(cell) for cell in line.rstrip("\r\t").split("\t")]


def read_series_matrix(path: Path) -> SeriesMatrix:
    content = read_unpacked(path)
    if not is_series_matrix(path):
        raise InputError(
            f"{path} is not a GEO series matrix, whose lines start with !Series_. Give the series' "
            "accession or its _series_matrix.txt.gz, or give a plain table as `expression`."
        )
    start, table = _table_between(content, "series_matrix", path)
    # Cells can hold a bare carriage return, so only a line feed ends a line.
    lines = [_cells(line) for line in decode(content[:start], path).split("\n")]
    tags = {tag: cells for tag, *cells in reversed(lines)}
    ids = _cells(decode(table[: table.find(b"\n")], path))[1:]
    if not ids or len(set(ids)) < len(ids) or ids != tags.get("!Sample_geo_accession", ids):
        raise InputError(
            f"{path}: the table's header does not name each sample of !Sample_geo_accession once, "
            "in order. Download the file again."
        )
    for number, (tag, *cells) in enumerate(lines, 1):
        if tag.startswith("!Sample_") and len(cells) > len(ids):
            raise InputError(
                f"{path}, line {number} has {len(cells)} cells for {len(ids)} samples. Remove the "
                "stray tab, or download the file again."
            )

    accession = (tags.get("!Series_geo_accession") or [path.name])[0]
    own = {name: pd.Series(tags.get(f"!Sample_{tag}", [])) for name, tag in OWN_COLUMNS.items()}
    samples = pd.DataFrame(own, index=range(len(ids)), dtype=object).assign(series=accession)
    taken = {name: f"{name} (characteristic)" for name in samples}
    samples = samples.join(_characteristics(lines, len(ids)).rename(columns=taken))
    descriptions = [cells for tag, *cells in lines if tag == "!Sample_description"]
    return SeriesMatrix(path, accession, samples.set_axis(ids).fillna(""), table, descriptions)


def _characteristics(lines: list[list[str]], count: int) -> pd.DataFrame:
    """Cells are `key: value`, and shift to another line when a sample lacks a key."""
    samples: list[dict[str, str]] = [{} for _ in range(count)]
    spellings: dict[str, str] = {}
    uses: Counter[tuple[int, str]] = Counter()
    for tag, *cells in lines:
        if not tag.startswith("!Sample_characteristics_ch"):
            continue
        for position, cell in enumerate(cells):
            key, colon, value = (part.strip() for part in cell.partition(":"))
            if not cell:
                continue
            if not colon or not key:
                key, value = "characteristics", cell
            key += "" if tag.endswith("ch1") else f" ({tag[-3:]})"
            key = spellings.setdefault(key.casefold(), key)
            uses[position, key] += 1
            repeat = uses[position, key]
            samples[position][key if repeat == 1 else f"{key} ({repeat})"] = value
    return pd.DataFrame(samples, index=range(count), dtype=object)


def read_values(matrix: SeriesMatrix, notes: list[str]) -> pd.DataFrame:
    """Probes x samples. A probe that is spotted several times gets its mean."""
    ids = list(matrix.samples.index)
    damaged = f"{matrix.path} has a damaged table"
    rows = matrix.table.split(b"\n")[1:]
    for number, row in enumerate(rows, 1):
        if row.strip() and not row.rstrip().count(b"\t") <= len(ids) <= row.count(b"\t"):
            raise InputError(f"{damaged}: row {number} lacks a cell for each sample, or has more.")
    columns = range(1, len(ids) + 1)
    try:
        values = pd.read_csv(
            io.BytesIO(b"\n".join(row for row in rows if row.strip())),
            sep="\t",
            header=None,
            usecols=range(len(ids) + 1),
            dtype={0: str, **dict.fromkeys(columns, float)},
            keep_default_na=False,
            na_values=dict.fromkeys(columns, MISSING),
            encoding_errors="replace",
        )
    except ValueError as error:
        raise InputError(f"{damaged} ({error}). Download it again.") from None
    probes = pd.Index(values.pop(0).str.strip().to_numpy())
    values = values.set_axis(probes).set_axis(ids, axis=1)
    if probes.is_unique:
        return values
    repeated = probes[probes.duplicated()].unique()
    notes.append(
        f"{len(repeated):,} probe ids occur more than once in {matrix.accession} "
        f"({listed(repeated)}); their values were averaged."
    )
    return values.groupby(level=0, sort=False).mean()


def lacks_table(record: bytes) -> bool:
    """Whether a platform has no probes at GEO. A record that is cut off still announces them."""
    announced = rb"!platform_table_begin|!Platform_data_row_count *= *[1-9]|\n#\w+ *="
    described = re.search(rb"\^PLATFORM.*\n!Platform_", record)
    return bool(described) and not re.search(announced, record)


def platform_table(path: Path) -> pd.DataFrame | None:
    """The probes of a GPL .annot or SOFT file, as text. None for any other kind of file."""
    if not _starts_with(path, rb"\^(?i:annotation|platform|database)"):
        return None
    record = read_unpacked(path)
    table = b"" if lacks_table(record) else _table_between(record, "platform", path)[1]
    if b"\n" not in table.strip():
        raise NoTableError(f"{path} describes a platform that has no table of probes at GEO.")
    lines = decode(table, path).split("\n")
    header, *rows = ([cell.strip() for cell in line.split("\t")] for line in lines)
    width = len(header)
    return pd.DataFrame([(row + [""] * width)[:width] for row in rows if row[0]], columns=header)
