"""Telling a few clinical columns from the many measurements beside them."""

import re
from collections.abc import Sequence

import numpy as np

MANY = 20
CLINICAL = re.compile(
    r"(.*[\W_])?(age|sex|gender|race|bmi|height|weight|smok[a-z]+|pack.?years|stage|grade|ecog"
    r"|diagnosis|outcome|response|relapse|group|class|label|status|event|dead|death|censor[a-z]*"
    r"|survival|os|[dpr]fs|dss|pfi|time|days?|months?|years?|date|visit|size|purity|rin|pmi|qc)"
    r"([\W_].*)?",
    re.IGNORECASE,
)


def clinical_features(names: Sequence[str], values: np.ndarray) -> np.ndarray | None:
    """A mask over features x samples, or None unless the table is mostly measurements."""
    values = np.where(np.isinf(values), np.nan, values)
    parts = values > np.floor(values)
    fractional = parts.any(axis=1)
    coded = ~fractional & ~(np.abs(values) > 10).any(axis=1)
    clinical = np.array([bool(CLINICAL.fullmatch(n)) and n.count(" ") < 4 for n in names], bool)
    # Sparse counts look like codes, but no questionnaire has so many items.
    if (~coded & ~clinical).sum() < max(MANY, min(len(names) / 2, 10 * MANY)):
        return None
    # A word stands out among ids and symbols, and so do whole numbers among fractions.
    worded = np.array(
        [not (n.isupper() or re.search(r"\d|[-_.][as]t$|^AFFX", n)) for n in names], bool
    )
    if np.mean(worded & ~clinical) <= 0.05:
        clinical |= worded
    if fractional.mean() > 0.8 and parts[fractional].sum() > 0.8 * (values[fractional] != 0).sum():
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        clinical |= ~fractional & varies & (worded | np.all(values[fractional] != 0))
    return clinical
