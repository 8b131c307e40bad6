"""Gene ids as files hold them: repeated, blank, mixed with totals, or spoilt by a spreadsheet."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed

MONTH = "(jan|feb|mar|mär|mrz|apr|may|jun|jul|aug|sept?|oct|okt|nov|dec|dez)"
DATE = re.compile(
    rf"\d\d?[-. /]+{MONTH}([-. /]+\d+)?|{MONTH}[-. /](\d\d|\d{{4}})"
    r"|\d{4}-\d\d-\d\d([T ].*)?|\d\d?[/.]\d\d?[/.](\d\d|\d{4})",
    re.IGNORECASE,
)
NOT_A_GENE = re.compile(
    r"(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|(grand ?)?totals?:?|sum|NA|#N/A|",
    re.IGNORECASE,
)
"""Tallies that HTSeq, STAR and spreadsheets add, and rows that have no id."""


def refuse_dates(ids: list[str], place: Callable[[int], str]) -> None:
    spoilt = [at for at, gene in enumerate(ids) if DATE.fullmatch(gene)]
    numeric = [at for at, gene in enumerate(ids) if gene.isdecimal()]
    # A date shown as a number is a day count, in this century from 36526 up.
    if len(numeric) < len(ids) / 4 and all(re.fullmatch(r"[34]\d{4}", ids[at]) for at in numeric):
        spoilt += numeric
    if spoilt:
        raise InputError(
            f"{place(spoilt[0])}: a spreadsheet has turned gene names into dates "
            f"({listed(ids[at] for at in spoilt)}). Restore them (1-Mar was MARCH1 or MARC1, "
            "2-Sep was SEPT2) or delete those genes, and import the column as text next time."
        )


def one_row_per_gene(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop rows that are no gene, and merge rows that share an id."""
    stray = np.array([bool(NOT_A_GENE.fullmatch(gene)) for gene in values.index], bool)
    if stray.any():
        names = listed(values.index[stray].unique())
        notes.append(f"Left out {stray.sum():,} rows that are totals or have no gene id ({names}).")
        values = values[~stray]
    repeated = values.index.duplicated(keep=False)
    if not repeated.any():
        return values
    copies = values[repeated]
    counts = ((copies >= 0) & (copies % 1 == 0) | copies.isna()).all(axis=None)
    groups = copies.groupby(level=0, sort=False)
    merged = groups.sum(min_count=1) if counts else groups.mean()
    notes.append(
        f"{len(merged):,} gene ids occur more than once ({listed(merged.index)}); their values "
        f"were {'added up' if counts else 'averaged'}."
    )
    values = values[~values.index.duplicated()].copy()
    values.loc[merged.index] = merged
    return values
