"""Gene ids as files hold them: behind other columns, repeated, blank or spoilt by a spreadsheet."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import BLANKS, is_plain, is_row_number, listed
from genequorum.source.dataset import UNDETECTED
from genequorum.source.local.grid import Grid
from genequorum.source.scale import FAILED_WELLS, LARGEST_LOG

MONTH = "(jan|feb|mar|mär|mrz|apr|may|jun|jul|aug|sept?|oct|okt|nov|dec|dez)"
DATE = re.compile(
    rf"\d\d?[-. /]+{MONTH}([-. /]+\d+)?|{MONTH}[-. /](\d\d|\d{{4}})"
    r"|\d{4}-\d\d-\d\d([T ].*)?|\d\d?[/.]\d\d?[/.](\d\d|\d{4})",
    re.IGNORECASE,
)
NOT_A_GENE = re.compile(
    r"(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|(grand ?)?totals?:?|sum|NA"
    r"|(POS|NEG)_[A-H](\(.*\))?",
    re.IGNORECASE,
)
"""Tallies that HTSeq, STAR and spreadsheets add, and NanoString's controls."""
LOCUS = re.compile(r"(chr)?\w{1,2}[:_]\d+[-_:]\d+.*")


def gene_column(grid: Grid, is_text: np.ndarray) -> int:
    """The first column that tells rows apart, passing over row numbers and coordinates."""
    header, ranks = grid.header, dict[int, tuple]()
    named = [at for at, name in enumerate(header) if is_plain(name, "gene", "symbol", "name")]
    for at in sorted({0, *named, *np.flatnonzero(is_text)[:10]}):
        ids = [cell for cell in grid.column(at) if cell]
        numbers = all(cell.isdecimal() and len(cell) < 10 for cell in ids)
        if len(set(ids)) <= (grid.height - 1) / (4 if at in named else 2):
            continue
        # R keeps the numbers of the rows that a filter leaves. Entrez ids are far sparser.
        is_id = is_row_number(header[at]) or is_plain(header[at], "sample")
        numbering = numbers and is_id and max(map(int, ids)) < 9 * len(ids)
        doubts = (
            numbering or is_plain(header[at], "position"),
            is_plain(header[at], "annotation"),
            not (is_text[at] or is_id),
            bool(LOCUS.fullmatch(ids[0])),
        )
        if at in named or not any(doubts):
            return at
        ranks[at] = doubts
    return min(ranks, key=ranks.__getitem__, default=0)


def without_dates(values: pd.DataFrame, path: Path, notes: list[str]) -> pd.DataFrame:
    """A spreadsheet turns both MARCH1 and MARC1 into 1-Mar, so such rows cannot be named."""
    ids = list(values.index)
    spoilt = [at for at, gene in enumerate(ids) if DATE.fullmatch(gene)]
    numeric = [at for at, gene in enumerate(ids) if gene.isdecimal()]
    # A date shown as a number is a day count, in this century from 36526 up.
    if len(numeric) < len(ids) / 4 and all(re.fullmatch(r"[34]\d{4}", ids[at]) for at in numeric):
        spoilt += numeric
    if not spoilt:
        return values
    names = listed((ids[at] for at in spoilt), 40)
    if len(spoilt) > len(ids) / 2:
        raise InputError(f"The features of {path} are named by dates ({names}). Give gene ids.")
    notes.append(
        f"Left out {len(spoilt):,} genes whose names a spreadsheet has turned into dates: {names}. "
        "To use them, restore their names (1-Mar was MARCH1 or MARC1, and 2-Sep was SEPT2)."
    )
    return values.iloc[np.delete(np.arange(len(ids)), spoilt)]


def one_row_per_gene(values: pd.DataFrame, path: Path, notes: list[str]) -> pd.DataFrame:
    """Drop rows that are no gene, and merge rows that share an id."""
    values = without_dates(values, path, notes)
    stray = [gene.lower() in BLANKS or bool(NOT_A_GENE.fullmatch(gene)) for gene in values.index]
    if any(stray):
        names = listed(values.index[stray].unique())
        notes.append(f"Left out {sum(stray):,} totals, controls or rows without an id ({names}).")
        values = values[np.logical_not(stray)]
    if values.index.is_unique:
        return values
    ids = values.index.unique()
    # Probes or transcripts merge into thousands of genes, and triplicates into a third.
    if len(ids) < min(1000, len(values) / 3.5):
        raise InputError(
            f"The {len(values):,} features of {path} have only {len(ids):,} different ids "
            f"({listed(ids)}), so these cannot be gene ids. Give each feature its own id, with "
            "one row for each gene and one column for each sample, or the reverse."
        )
    marked = values[values.index.duplicated(keep=False)]
    copies = marked.mask(marked == UNDETECTED)
    counts = ((copies >= 0) & (copies % 1 == 0) | copies.isna()).all(axis=None)
    if copies.min(axis=None) > 10 and not ((values > LARGEST_LOG) & ~values.isin(FAILED_WELLS)).any(
        axis=None
    ):
        counts, copies = False, copies.mask(copies.isin(FAILED_WELLS))  # wells of Ct values
    groups = copies.groupby(level=0, sort=False)
    merged = groups.sum(min_count=1) if counts else groups.mean()
    notes.append(
        f"{len(merged):,} gene ids occur more than once ({listed(merged.index)}); their values "
        f"were {'added up' if counts else 'averaged'}."
    )
    values = values[~values.index.duplicated()].copy()
    values.loc[merged.index] = merged.fillna(marked.groupby(level=0).min())
    return values
