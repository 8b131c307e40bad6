"""Which classes are compared, and the names that files and tables use for that."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from slugify import slugify

from genequorum.cohort.labels import match_class
from genequorum.errors import InputError
from genequorum.outcome import STRATA

MOST_COMPARISONS = 500
ALL_CLASSES = "all_classes"


def class_slugs(classes: Sequence[str]) -> dict[str, str]:
    """Names that are safe in a path, and distinct where `ER+` and `ER-` would not be."""
    slugs = {name: slugify(name, max_length=40) for name in classes}
    uses = Counter(slugs.values())
    for name, slug in slugs.items():
        if not slug or uses[slug] > 1:
            slugs[name] = f"{slug or 'class'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return slugs


def plan_comparisons(
    classes: Sequence[str],
    wanted: str | Sequence[Sequence[str]],
    declared: Sequence[str] = (),
    kind: str = "classes",
) -> dict[str, list[str]]:
    """Each comparison's name and classes. `declared` may hold classes that proved too small."""
    if kind != "classes":
        return {kind: STRATA[kind]}
    if isinstance(wanted, str):
        pairs = list(combinations(classes, 2)) if wanted != "all" else []
        chosen = [*pairs, *([tuple(classes)] if wanted != "pairs" else [])]
    else:
        known = list(dict.fromkeys([*classes, *declared]))
        named = [{match_class(name, known) for name in names} for names in wanted]
        chosen = [tuple(name for name in classes if name in names) for names in named]
    chosen = [members for members in chosen if len(members) > 1]
    if not chosen:
        raise InputError("No entry of `comparisons` holds two usable classes. List others.")
    if len(chosen) > MOST_COMPARISONS:
        raise InputError(
            f"{len(classes)} classes give {len(chosen)} comparisons; the limit is "
            f"{MOST_COMPARISONS}. Check cohort.label, or set `comparisons: all`."
        )
    slugs = class_slugs(classes)

    def name_of(members: Sequence[str]) -> str:
        if len(members) == len(classes) > 2:
            return ALL_CLASSES
        name = "_vs_".join(slugs[member] for member in members)
        digest = hashlib.sha256(name.encode()).hexdigest()[:6]
        return name if len(name) <= 120 else f"{name[:110]}-{digest}"

    return {name_of(members): list(members) for members in chosen}
