"""Sample sheets that other programs wrote, as plain tables of text."""

import re
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import tidy
from genequorum.source.gdc import clinical
from genequorum.source.geo.soft import is_series_matrix, read_series_matrix
from genequorum.source.packing import file_kind, read_start, read_text
from genequorum.source.tables import read_text_table

CLS = re.compile(rb"(\xef\xbb\xbf)?\s*(\d+[ \t]+\d+[ \t]+1\s*[\r\n]#|#numeric\s)")


def is_cls(path: Path) -> bool:
    return bool(CLS.match(read_start(path)))


def read_sheet(path: Path) -> pd.DataFrame:
    """The index holds each row's line in the file, where it has one."""
    if is_cls(path):
        return _cls(path)
    if is_series_matrix(path):
        return _series_matrix(path)
    if file_kind(path) == "tar":
        raise InputError(f"{path} is an archive. Unpack it, and give the table in it.")
    return _primary_diagnoses(read_text_table(path))


def _series_matrix(path: Path) -> pd.DataFrame:
    matrix = read_series_matrix(path)
    table = matrix.samples.reset_index(names="geo_accession", allow_duplicates=True)
    for number, cells in enumerate(matrix.descriptions, 1):
        name = "description" if number == 1 else f"description ({number})"
        table[f"{name} (of the sample)" if name in table else name] = pd.Series(cells, dtype=object)
    return table.loc[:, ~table.columns.duplicated()].fillna("")


def _primary_diagnoses(table: pd.DataFrame) -> pd.DataFrame:
    """The GDC's clinical.tsv also has rows for each patient's other cancers."""
    flags = [name for name in table if name.endswith(clinical.PRIMARY)]
    if not flags or not (patient := clinical.patient_column(table)):
        return table
    rows = pd.DataFrame({"patient": table[patient], clinical.PRIMARY: table[flags[0]]})
    return table.loc[clinical.primary_rows(rows).index]


def _cls(path: Path) -> pd.DataFrame:
    """GenePattern's and GSEA's classes, which follow the order of the expression table."""
    first, *lines = (tidy(line) for line in read_text(path).splitlines() if line.strip())
    if first == "#numeric":
        profiles = zip(lines[::2], lines[1::2], strict=False)
        table = pd.DataFrame({name.lstrip("# "): pd.Series(row.split()) for name, row in profiles})
        return table.fillna("")
    count, names, labels = int(first.split()[0]), lines[0][1:].split(), " ".join(lines[1:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != count or len(used) > len(names):
        raise InputError(
            f"{path} announces {count} samples in {len(names)} classes, but has {len(labels)} "
            f"labels of {len(used)} kinds. Give one label, without spaces, for each sample."
        )
    numbers = [str(number) for number in range(len(names))]
    if set(used) <= set(names):
        names = used
    elif set(used) <= set(numbers) and used != numbers[: len(used)]:
        raise InputError(
            f"In {path}, the labels do not first appear in the order 0, 1 ..., so GenePattern and "
            f"GSEA would disagree on which is {names[0]!r}. Write the classes' names on line 3."
        )
    return pd.DataFrame({"class": [names[used.index(label)] for label in labels]})
