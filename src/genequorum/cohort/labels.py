"""From the labels that users wrote to ordered classes."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from genequorum.cohort.order import default_order
from genequorum.errors import InputError
from genequorum.names import NA_WORDS, label_key, listed, no_value, require_name, spellings

Wanted = dict[str, list[str]] | list[str]


def match_class(name: str, classes: Sequence[str]) -> str:
    """The class that `name` means, whatever its case and spaces."""
    return require_name(name, classes, f"There is no class {name!r}.")


def assign_classes(
    labels: pd.Series, wanted: Wanted | None, where: str, may_lack: bool = False
) -> tuple[pd.Series, list[str], list[str]]:
    """Each sample's class (blank if none), the classes in order, and notes.

    With `may_lack`, the labels need not hold every one of three or more wanted classes.
    """
    key_of = label_key(labels)
    written, keys = spellings(labels, key_of), labels.map(key_of)
    notes: list[str] = []
    if wanted:
        class_of = merged_labels(wanted, written, key_of, where, notes, may_lack)
        order = list(dict.fromkeys(class_of.values()))
    else:
        class_of = {key: written[key] for key in written.keys() - no_value(written)}
        doubtful = {key: name for key, name in written.items() if key in NA_WORDS | {"unknown"}}
        # Beside a single other label, NA can only be the second class.
        if len(class_of) == len(doubtful) == 1:
            class_of |= doubtful
            notes.append(f"{listed(doubtful.values())} is the only other label, so it is a class.")
        elif doubtful and keys.isin(doubtful).mean() > 0.05:
            notes.append(
                f"The label {listed(doubtful.values())} was read as missing. If it is a class, "
                "list it under `classes`."
            )
        order = default_order(class_of.values())
    for key, variants in labels.groupby(keys).unique().items():
        if len(variants) > 1 and key in class_of:
            notes.append(f"The labels {listed(sorted(variants))} were read as one class.")
    return keys.map(lambda key: class_of.get(key, "")), order, notes


def merged_labels(
    wanted: Wanted,
    written: dict[str, str],
    key: Callable[[str], str],
    where: str,
    notes: list[str],
    may_lack: bool,
) -> dict[str, str]:
    """The class for each folded label that the study asks for."""
    groups = wanted.items() if isinstance(wanted, dict) else [(name, []) for name in wanted]
    choices = default_order(name for name in written.values() if name)
    class_of: dict[str, str] = {}
    for name, members in groups:
        members = members or [name]
        # A map may list labels that this cohort happens to lack, but not only those.
        present = [member for member in members if key(member) in written]
        if not present and not (may_lack and len(groups) > 2):
            require_name(members[0], choices, f"No sample has the label {members[0]!r} in {where}.")
        if absent := [
            own for own in members if own not in present and (own != name or not present)
        ]:
            notes.append(f"No sample has the label {listed(absent, 10)} of class {name!r}.")
        for member in present:
            if class_of.setdefault(key(member), name) != name:
                raise InputError(
                    f"`classes` puts the label {member!r} in both "
                    f"{class_of[key(member)]!r} and {name!r}. Keep it in one."
                )
    return class_of


def class_numbers(labels: pd.Series, classes: Sequence[str]) -> np.ndarray:
    """Each label's place among a model's classes, or -1."""
    key = label_key(classes)
    return pd.Index(map(key, classes)).get_indexer(labels.map(key))
