"""The registry of outcomes. Each is imported when it is first used."""

from collections.abc import Callable

from genequorum.artifacts import FilePath
from genequorum.outcome import Outcome
from genequorum.splits.comparison import Comparison


def outcome_class(kind: str) -> Callable[..., Outcome]:
    if kind == "survival":
        from genequorum.scored.survival import Survival

        return Survival
    if kind == "value":
        from genequorum.scored.value import Value

        return Value
    from genequorum.classes.outcome import Classes

    return Classes


def load_comparison(path: FilePath) -> Comparison:
    return Comparison.load(path, outcome_class)
