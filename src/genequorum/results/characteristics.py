"""The patients' characteristics by cohort and class: a paper's Table 1."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.cohort.covariates import as_numbers, blank_cells
from genequorum.names import look_up, name_key, spellings
from genequorum.results.layout import PATIENTS

COLUMNS = ["cohort", "class", "characteristic", "level", "patients", "share", "median", "q1", "q3"]
# Described even where the study does not name them.
USUAL = r"(^|[\W_])(age|sex|gender|stage|grade|smok\w*|race|ethnicity|ancestry|bmi)($|[\W_])"
FEW_NUMBERS = 5  # as many different numbers as this are categories
MOST_LEVELS = 12
MISSING, OTHER = "(missing)", "(other)"


def described(cohort: Cohort, named: Sequence[str], outcome: Sequence[str]) -> pd.DataFrame:
    """A column for each characteristic: numbers, or else categories that include the blanks."""
    columns = cohort.columns
    usual = [name for name in columns if re.search(USUAL, name.lower())]
    names = dict.fromkeys([*(look_up(name, columns) for name in named), *usual])
    skipped = {None, *(look_up(name, columns) for name in outcome)}
    found = dict(cohort.samples.filter(["time", "value"]).rename(columns=lambda _: outcome[0]))
    for name in (name for name in names if name not in skipped):
        written = spellings(columns[name][~blank_cells(columns[name])])
        cells = columns[name].map(name_key).map(written).fillna("").astype(str)
        numbers = as_numbers(cells)
        if numbers is not None and numbers.nunique() > FEW_NUMBERS:
            found[str(name)] = numbers
        elif written:
            levels = sorted(cells[cells != ""].value_counts().index[:MOST_LEVELS])
            cells = cells.where(cells.isin(levels), OTHER).mask(cells == "", MISSING)
            found[str(name)] = cells.astype(
                pd.CategoricalDtype([*dict.fromkeys([*levels, OTHER, MISSING])])
            )
    return pd.DataFrame(found, cohort.samples.index)


def summaries(table: pd.DataFrame) -> Iterator[tuple]:
    yield PATIENTS, "", len(table), np.nan
    for name, cells in table.items():
        if isinstance(cells.dtype, pd.CategoricalDtype):
            counts = cells.value_counts(sort=False)
        else:
            counts = pd.Series({MISSING: cells.isna().sum()})
            if len(known := cells.dropna()):
                yield name, "", len(known), np.nan, *np.quantile(known, [0.5, 0.25, 0.75])
        yield from ((name, level, count, count / len(table)) for level, count in counts.items())


def characteristics(
    cohort: Cohort, used: pd.Index, named: Sequence[str], outcome: Sequence[str]
) -> pd.DataFrame:
    """A patient counts once in each class, and once among all, for which `class` is blank."""
    table, rows = described(cohort, named, outcome), []
    for name, inside in cohort.samples[cohort.samples.index.isin(used)].groupby(
        "cohort", sort=False
    ):
        groups = {own: inside[inside["class"] == own] for own in cohort.classes} | {"": inside}
        for group, members in groups.items():
            if len(patients := members.drop_duplicates("patient").index):
                rows += [(name, group, *own) for own in summaries(table.loc[patients])]
    found = pd.DataFrame([dict(zip(COLUMNS, row, strict=False)) for row in rows], columns=COLUMNS)
    # A level that nobody in a cohort has is not listed for it.
    seen = found.groupby(["cohort", "characteristic", "level"])["patients"].transform("sum") > 0
    return found[seen]
