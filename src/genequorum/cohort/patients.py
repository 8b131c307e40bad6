"""Who each sample came from, and what else is known of it."""

import re

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, listed, name_key, plain_column, require_name, spellings
from genequorum.source.barcodes import barcodes_of
from genequorum.study.data import CohortSettings

SEXES = {"m": "male", "male": "male", "man": "male", "f": "female", "female": "female"}
SEXES |= {"woman": "female", "w": "female"}


def column(table: pd.DataFrame, name: str, where: str) -> pd.Series:
    return table[require_name(name, table.columns, f"There is no column {name!r} in {where}.")]


def one_spelling(cells: pd.Series) -> pd.Series:
    """Blank where a cell says that it has no value."""
    written = spellings(cells) | dict.fromkeys(UNKNOWN | {"none"}, "")
    return cells.map(lambda cell: written[name_key(cell)])


def describe_samples(
    table: pd.DataFrame, settings: CohortSettings, where: str, notes: list[str]
) -> pd.DataFrame:
    """Columns `patient batch plate site sex replicate` for the rows of a sample table."""
    outcome = {name_key(name) for name in settings.outcome_columns}
    others = [name for name in table.columns if name_key(name) not in outcome]
    blank = pd.Series("", index=table.index)

    def plain(role: str) -> pd.Series:
        name = plain_column(others, role)
        return one_spelling(table[name]) if name else blank

    barcodes = barcodes_of(table)
    if settings.batch:
        batch = one_spelling(column(table, settings.batch, where))
    elif not plain_column(others, "batch") and "series" in others and table["series"].nunique() > 1:
        batch = table["series"]
    else:
        batch = plain("batch")
    is_ffpe = plain("ffpe").map(name_key).isin(["true", "yes", "y", "t", "1", "ffpe"])
    return pd.DataFrame(
        {
            "patient": patients(table, settings, barcodes["patient"], others, where, notes),
            "batch": batch,
            "plate": barcodes["plate"].where(barcodes["plate"] != "", plain("plate")),
            "site": barcodes["site"].where(barcodes["site"] != "", plain("site")),
            "sex": plain("sex").map(lambda cell: SEXES.get(name_key(cell), "")),
            "replicate": replicates(barcodes, is_ffpe),
        }
    )


def patients(
    table: pd.DataFrame,
    settings: CohortSettings,
    from_barcode: pd.Series,
    others: list[str],
    where: str,
    notes: list[str],
) -> pd.Series:
    ids = table.index.to_series()
    if settings.patient:
        found = column(table, settings.patient, where)
    elif settings.patient_pattern:
        found = ids
    elif name := plain_column(others, "patient"):
        found = table[name]
        notes.append(f"Patients come from the column {name!r}.")
    elif not from_barcode.any() and (name := repeated_ids(table[others])):
        found = table[name]
        notes.append(f"Rows that share an id in the column {name!r} count as one patient.")
    else:
        found = from_barcode
    if settings.patient_pattern:
        found = by_pattern(found, settings.patient_pattern, notes)
    found = one_spelling(found.where(one_spelling(found) != "", from_barcode))
    own = ids.where(~ids.isin(found), "sample " + ids)
    return found.where(found != "", own)


def repeated_ids(table: pd.DataFrame) -> str | None:
    """A column of sample ids in which some repeat, as they do for technical replicates."""
    name = plain_column(table.columns, "sample")
    distinct = table[name].nunique() if name else 0
    return name if max(5, len(table) / 10) < distinct < len(table) else None


def by_pattern(cells: pd.Series, pattern: str, notes: list[str]) -> pd.Series:
    def extract(cell: str) -> str:
        match = re.search(pattern, cell)
        return (match[min(1, match.re.groups)] or "") if match else ""

    found = cells.map(extract)
    missed = cells[found == ""]
    if len(missed) == len(cells):
        raise InputError(
            f"`patient_pattern` ({pattern}) matches none of {listed(cells)}. Correct the pattern, "
            "or name the column that it applies to as `patient`."
        )
    if len(missed):
        notes.append(f"`patient_pattern` does not match {listed(missed)}; each is its own patient.")
    return found


def replicates(barcodes: pd.DataFrame, is_ffpe: pd.Series) -> pd.Series:
    """Blank for the earliest frozen aliquot of each TCGA patient and tissue, else the reason."""
    reasons = pd.Series("", index=barcodes.index)
    aliquots = barcodes[barcodes["tissue"] != ""]
    frozen = aliquots[~is_ffpe[aliquots.index]].sort_index().sort_values("plate", kind="stable")
    reasons[aliquots.index.difference(frozen.index)] = "FFPE aliquot"
    later = frozen.index[frozen.duplicated(["patient", "tissue"])]
    reasons[later] = "later aliquot of the same patient and tissue"
    return reasons
