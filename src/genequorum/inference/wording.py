"""The verdict's level and words. The report needs them, and can spare SciPy."""

from typing import NamedTuple

ALPHA = 0.05


class Wording(NamedTuple):
    finding: str
    score: str
    useful: float
    """A study that cannot rule out this score says little either way."""


WORDING = {
    "classes": Wording("The classes differ", "an AUC", 0.8),
    "survival": Wording("Expression predicts survival", "a C-index", 0.7),
    "value": Wording("Expression predicts the value", "a rank correlation", 0.5),
}
