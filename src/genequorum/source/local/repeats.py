"""Rows of a sample table that repeat a sample, as lanes, runs and treatments do."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import label_key, look_up, no_value, plain_column

USED_UNASKED = ("patient", "batch")


def merged_rows(
    rows: pd.DataFrame, ids: str, used: Collection[str], path: Path
) -> tuple[pd.DataFrame, dict[str, str]]:
    """One row for each of the `ids`, and what is wrong with each column in which repeats differ.

    Such a cell lists all of its values. The study stops if the column is one that it uses.
    """
    merged, conflicts = rows.drop_duplicates(ids).set_index(ids, drop=False), dict[str, str]()
    repeats = rows[rows[ids].duplicated(keep=False)]
    varying = (repeats != merged.loc[repeats[ids]].to_numpy()).any()
    for name in repeats.columns[varying]:
        keys = repeats[name].map(label_key(repeats[name].unique()))
        known = pd.DataFrame({"id": repeats[ids], "key": keys, "text": repeats[name]})
        known = known[~keys.isin(no_value(keys.unique()))].drop_duplicates(["id", "key"])
        texts = known.groupby("id")["text"].agg("; ".join)
        merged.loc[texts.index, name] = texts
        if len(clashing := known[known["id"].duplicated(keep=False)]):
            own = clashing[clashing["id"] == clashing["id"].iloc[0]]
            conflicts[name] = (
                f"{path}, lines {own.index[0]} and {own.index[1]} both describe sample "
                f"{own['id'].iloc[0]!r}, and differ in {name!r}: {own['text'].iloc[0]!r} and "
                f"{own['text'].iloc[1]!r}. Correct one, or give each sample its own id."
            )
    needed = [look_up(name, rows.columns) for name in used]
    for name in [*needed, *(plain_column(rows.columns, role) for role in USED_UNASKED)]:
        if name and name in conflicts:
            raise InputError(conflicts[name])
    return merged, conflicts
