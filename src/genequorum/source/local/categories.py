"""Columns of categories, coded as 0/1 features named `column=value`."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from genequorum.names import BLANKS, NA_WORDS, name_key, spellings

MAX_CATEGORIES = 50


def indicators(column: str, cells: list[str], known: list[str] | None = None) -> pd.DataFrame:
    """Features x samples, NaN where a cell is missing. Free text gives no features.

    `known` are the features that a fitted model expects from this column.
    """
    keys = np.array([name_key(cell) for cell in cells], object)
    missing = np.array([key in BLANKS or key in NA_WORDS for key in keys], bool)
    if known:
        levels = {name_key(feature)[len(name_key(column)) + 1 :]: feature for feature in known}
        levels = {name_key(key): feature for key, feature in levels.items()}
    else:
        written = spellings(cell for cell, gap in zip(cells, missing, strict=True) if not gap)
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
