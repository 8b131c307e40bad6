"""Samples that would mislead a study. Each function gives a reason, or a blank, for each sample."""

import re

import numpy as np
import pandas as pd

from genequorum.cohort.order import NORMAL
from genequorum.source.barcodes import barcodes_of
from genequorum.source.scale import FAILED_WELLS, detect_scale

FAILED = 30
"""A library this many times smaller than the median has failed."""
TISSUE_COLUMN = "tissue|type|source|specimen|status|group|condition|definition"
TUMOUR = "tumou?r|cancer|carcinoma|oma\\b|malignan|metasta|primary"
STAGE = r".*stage.*|(i{1,3}|iv)[abc]?\d?|[pc]?t[1-4][a-d]?"
OF_TUMOUR = "stag(e|ing)|grad(e|ing)|tnm|ajcc|figo|pathologic|subtype|histolog"
OF_PERSON = r"sex|gender|smok|tobacco|race|ethnic|ancestry|(\b|_)age|batch|plate|site"


def failed_samples(values: pd.DataFrame) -> pd.Series:
    numbers, reasons = values.to_numpy(float), pd.Series("", index=values.columns)
    present, found = ~np.isnan(numbers), detect_scale(numbers)
    if found.logged and len(numbers) >= 100:
        # Above the sample's own floor, which is not zero once values are logged.
        seen = (numbers > np.fmin.reduce(numbers, axis=0)).sum(axis=0)
        usual = np.quantile(seen, 0.75)
        for at in np.flatnonzero(seen < usual / 4):
            reasons.iloc[at] = f"failed: {seen[at]:,} features detected, against {usual:,.0f}"
    if found.scale == "counts" and found.settled:
        sizes = np.sum(numbers, axis=0, where=present)
        usual = np.median(sizes)
        for at in np.flatnonzero(sizes < usual / FAILED):
            reasons.iloc[at] = f"failed library: {sizes[at]:,.0f} reads, against {usual:,.0f}"
    # In a short table, all zeros can be a true answer.
    if len(numbers) >= 100 or (numbers > 100).any():
        reasons[~(present & (numbers != 0)).any(axis=0)] = "all of its values are zero"
    highest, lowest = (own.reduce(numbers, axis=0) for own in (np.fmax, np.fmin))
    reasons[(highest == lowest) & np.isin(lowest, FAILED_WELLS) & (len(numbers) > 1)] = (
        "all of its wells failed"
    )
    reasons[~present.any(axis=0)] = "all of its values are missing"
    return reasons


def says(cells: pd.Series, words: str) -> pd.Series:
    pattern = re.compile(words)
    return cells.map(lambda cell: bool(pattern.search(re.sub(r"[\W_]+", " ", cell.lower()))))


def stated_normal(table: pd.DataFrame) -> pd.Series:
    """Whether a column of tissue types calls the sample normal, among tumours."""
    normal = pd.Series(False, table.index)
    for name in (name for name in table if re.search(TISSUE_COLUMN, name.lower())):
        stated = says(table[name], rf"\b(?:{NORMAL})\b")
        # A tumour of the subtype "Normal" does not make half of its column say "tumour".
        if says(table[name][~stated], TUMOUR).mean() > 0.5:
            normal |= stated
    return normal


def normals_in_survival(table: pd.DataFrame) -> pd.Series:
    normal = barcodes_of(table)["tissue"].str.startswith("1") | stated_normal(table)
    return (normal & (not normal.all())).map(
        {True: "normal tissue: survival uses tumours", False: ""}
    )


def normals_among_tumours(table: pd.DataFrame, label: str) -> pd.Series:
    """Clinical tables copy a patient's stage or subtype to that patient's normal tissue."""
    labels, name = table[label].str.lower(), label.lower()
    is_stage = labels.str.fullmatch(STAGE)
    normal = barcodes_of(table)["tissue"].str.startswith("1") & (not re.search(OF_PERSON, name))
    if is_stage.any() or re.search(OF_TUMOUR, name):
        normal |= stated_normal(table.drop(columns=label))
    own_class = says(labels, rf"\b(?:{NORMAL})\b") | (
        normal.groupby(labels).transform("mean") > 0.9
    )
    misplaced = normal & (is_stage | ~own_class) & (not normal.all())
    return misplaced.map({True: f"normal tissue, but {label} describes the tumour", False: ""})
