"""Pairing the samples of an expression table with the rows of a sample table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import ACCESSION, is_plain, is_row_number, listed, name_key
from genequorum.source.barcodes import parse_barcode
from genequorum.source.dataset import Dataset
from genequorum.source.local.repeats import merged_rows
from genequorum.source.local.sheets import is_cls, read_sheet

FILE_ENDING = re.compile(
    r"([._-]?Aligned.*|([._](sorted|markdup|dedup))*\.(bam|sam|cram))$", re.IGNORECASE
)
NO_VALUES = "in the sample table, but has no expression values"
NOT_IN_SAMPLE_TABLE = "has expression values, but is not in the sample table"


@cache
def loose(name: str) -> str:
    """A key that survives R's dotted names, and featureCounts' use of file paths."""
    if re.match(r"#[^\W\d]", name):
        return name  # a row that was commented out
    if FILE_ENDING.search(name):
        *folders, file = re.split(r"[/\\]", FILE_ENDING.sub("", name))
        name = file or (folders or [""])[-1]
    key = re.sub(r"[\W_]+", ".", name.casefold())
    return re.sub(r"^x(?=[\d.])", "", key).strip(".")


@cache
def accession(name: str) -> str:
    """A key for GEO's and SRA's files, which add the submitter's name to the accession."""
    found = ACCESSION.match(name)
    return found[0] if found else ""


@cache
def unpadded(name: str) -> str:
    """A key for numeric ids that a spreadsheet stripped of their leading zeros."""
    return loose(name_key(name)).lstrip("0")


def pair(names: Sequence[str], ids: Sequence[str]) -> dict[int, int]:
    """The position in `ids` for each position in `names` that has a partner."""
    pairs: dict[int, int] = {}
    for key in (str, loose, unpadded, accession):
        taken = set(pairs.values())
        free = {at: key(name) for at, name in enumerate(ids) if name and at not in taken}
        open_names = {at: key(name) for at, name in enumerate(names) if name and at not in pairs}
        # Only an exact spelling may be repeated; the caller reports that.
        counts = Counter(free.values()) | Counter(open_names.values())
        rows = {name: at for at, name in free.items() if key is str or (name and counts[name] == 1)}
        pairs |= {at: rows[name] for at, name in open_names.items() if name in rows}
        if len(pairs) in (len(names), len(ids)):
            break
    return dict(sorted((pair_barcodes(names, ids) | pairs).items()))


def pair_barcodes(names: Sequence[str], ids: Sequence[str]) -> dict[int, int]:
    """Aliquots whose sample or patient has a row. A patient's row describes only the tumour."""
    rows = {loose(name): at for at, name in enumerate(ids) if parse_barcode(name).patient}
    pairs = {}
    for at, name in enumerate(names if rows else []):
        tissue = parse_barcode(name).tissue
        lengths = (20, 16, 15, 12) if tissue.startswith("0") else (20, 16, 15)
        found = [rows[key] for key in (loose(name)[:n] for n in lengths) if key in rows]
        if tissue and found:
            pairs[at] = found[0]
    return pairs


def is_aliquot_of(name: str, row: str) -> bool:
    return len(loose(name)) > len(loose(row)) and bool(parse_barcode(name).tissue)


def numbers_rows(name: str, cells: list[str]) -> bool:
    """Whether a column may only number the rows, which R does even after sorting them."""
    if not all(cell.isdecimal() for cell in cells) or "sample" in name.lower():
        return False
    counts_up = any(cells == [str(n + one) for n in range(len(cells))] for one in (0, 1))
    return counts_up or is_row_number(name)


@dataclass
class Pairing:
    positions: list[int]
    """Which of the offered names are samples."""
    samples: pd.DataFrame
    """Their rows of the sample table, in that order and indexed by sample id."""
    dropped: dict[str, str]
    """Rows of the sample table that found no partner."""


class SampleTable:
    def __init__(self, path: Path, used: Collection[str] = ()) -> None:
        """Rows that repeat a sample must agree in the columns that are `used`, by default all."""
        self.path, self.in_order = path, is_cls(path)
        self.table = read_sheet(path) if self.in_order else read_sheet(path).drop_duplicates()
        self.used = used or list(self.table)
        self.conflicts: dict[str, str] = {}
        """For each other column in which such rows differ, the message for a study that uses it."""

    def id_column(self, names: Sequence[str]) -> tuple[str, int]:
        """The column that holds `names`, and how many of them it has."""

        @cache
        def score(column: str) -> int:
            return len(set(pair(names, self.table[column].unique().tolist()).values()))

        first, enough = self.table.columns[0], min(len(names), len(self.table)) / 2
        numbered = numbers_rows(first, self.table[first].tolist())
        named = [name for name in self.table if is_plain(name, "sample") and name != first]
        # Each sample can have several rows.
        several = max(1, min(len(self.table) / 8, len(names) / 2))
        distinct = self.table.columns[self.table.nunique() > several].drop(first, "ignore")
        # Numbers such as ages could match ids by chance.
        numeric = [name for name in distinct if self.table[name].str.isdecimal().all()]
        others = [name for name in distinct if name not in numeric][:20]
        own = [] if numbered else [first]
        likeliest = sorted([*own, *named], key=lambda name: "sample" not in name.lower())
        for columns in (likeliest, others):
            if columns and score(best := max(columns, key=score)) > enough:
                return best, score(best)
        for rival in numeric[:20] if numbered and score(first) > enough else []:
            if (
                score(rival) >= 0.9 * score(first)
                and (self.table[rival] != self.table[first]).any()
            ):
                raise InputError(
                    f"In {self.path}, both the numbers in the first column and those in {rival!r} "
                    "match the sample ids. Call the column that holds the ids `sample`."
                )
        return max(((name, score(name)) for name in [first, *named, *others]), key=lambda x: x[1])

    def pair_with(self, names: Sequence[str], where: object, offered: int) -> Pairing:
        """`offered` of the `names`, which stand in `where`, look like samples."""
        if self.in_order:
            return self.pair_in_order(names, where)
        column, _ = self.id_column(names)
        ids = self.table[column].unique().tolist()
        pairs = pair(names, ids)
        if len(pairs) < max(1, min(offered, len(ids)) / 2):
            rows = set(pairs.values())
            raise InputError(
                f"Only {len(pairs)} sample ids match between {where} and {self.path}. The first "
                f"has {listed(n for at, n in enumerate(names) if n and at not in pairs)}; column "
                f"{column!r} of the second has "
                f"{listed(n for at, n in enumerate(ids) if at not in rows)}. Spell the ids alike, "
                "and put them in the sample table's first column."
            )
        paired = [ids[row] for row in pairs.values()]
        repeated = self.table[self.table[column].isin(paired)]
        merged, self.conflicts = merged_rows(repeated, column, self.used, self.path)
        # Several aliquots may share a row, and then keep their own names.
        own = [
            names[at] if is_aliquot_of(names[at], ids[row]) else ids[row]
            for at, row in pairs.items()
        ]
        refuse_repeats(own, where)
        samples = merged.loc[paired].set_axis(pd.Index(own), axis="index")
        absent = set(ids) - set(samples[column]) - {""}
        return Pairing(list(pairs), samples, dict.fromkeys(sorted(absent), NO_VALUES))

    def pair_in_order(self, names: Sequence[str], where: object) -> Pairing:
        if len(names) != len(self.table):
            raise InputError(
                f"{self.path} has {len(self.table):,} labels, but {where} has {len(names):,} "
                "samples. A CLS file needs a label for each of them, in the same order."
            )
        return Pairing(list(range(len(names))), self.table.set_axis(pd.Index(names)), {})


def with_sample_table(dataset: Dataset, table: SampleTable | None, where: object) -> Dataset:
    """Add the user's columns to those that came with the values."""
    if table is None:
        return dataset
    names = list(dataset.values.columns)
    pairing = table.pair_with(names, where, len(names))
    paired = [names[at] for at in pairing.positions]
    given = pairing.samples
    own = dataset.samples.loc[paired].set_axis(given.index, axis="index")
    unlisted = dict.fromkeys(sorted(set(names) - set(paired)), NOT_IN_SAMPLE_TABLE)
    samples = given.join(own.drop(columns=given.columns, errors="ignore"))
    dropped = pairing.dropped | dataset.dropped | unlisted
    return replace(dataset.of_samples(paired, samples), dropped=dropped)


def refuse_repeats(ids: Sequence[str], where: object) -> None:
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise InputError(
            f"{where} has more than one sample called {listed(repeated)}. Give each its own id."
        )
