"""Columns of categories, coded as 0/1 features named `column=value`."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from genequorum.names import BLANKS, NA_WORDS, label_key, name_key, no_value, spellings

MAX_CATEGORIES = 50


def indicators(column: str, cells: list[str], known: list[str] | None = None) -> pd.DataFrame:
    """Features x samples, NaN where a cell is missing. Free text gives no features.

    `known` are the features that a fitted model expects from this column.
    """
    expected = {feature.partition("=")[2]: feature for feature in known or []}
    key_of = label_key([*cells, *expected])
    keys = np.array([key_of(cell) for cell in cells], object)
    missing = np.isin(keys, list(no_value([*keys, *expected], BLANKS | NA_WORDS)))
    levels = {key_of(level): feature for level, feature in expected.items()}
    if not known:
        written = spellings(np.array(cells, object)[~missing], key_of)
        levels = {key: f"{column}={written[key]}" for key in sorted(written)}
        if len(levels) > min(MAX_CATEGORIES, max(5, len(cells) / 2)):
            levels = {}
    coded = np.array([keys == key for key in levels], float).reshape(len(levels), len(cells))
    coded[:, missing] = np.nan
    return pd.DataFrame(coded, index=list(levels.values()))


def known_categories(features: Collection[str]) -> dict[str, list[str]]:
    """The indicator features among `features`, by the folded name of their column."""
    columns: dict[str, list[str]] = {}
    for feature in features:
        if "=" in feature[1:]:
            columns.setdefault(name_key(feature.partition("=")[0]), []).append(feature)
    return columns
