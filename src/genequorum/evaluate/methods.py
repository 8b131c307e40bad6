"""Which model a score belongs to."""

from typing import NamedTuple


class Method(NamedTuple):
    role: str
    """`panel`, `fusion`, `selector`, `consensus`, `baseline`, `signature`, `combined`, `learner`,
    `size` or `raw`."""
    method: str
    """What chose the genes or, for a `learner`, which part of the ensemble it is."""
    classifier: str = ""
    """Blank for the method's own."""
    variant: str = ""
    min_votes: int = 0

    @property
    def label(self) -> str:
        """The `model` column of the tables, such as `frequent:votes5+knn`. It is never parsed."""
        prefix = "learner" if self.role == "learner" else self.variant
        name = f"{prefix}:" * bool(prefix) + self.method + str(self.min_votes or "")
        return name + f"+{self.classifier}" * bool(self.classifier)


PANEL = Method("panel", "panel")
BORDA = Method("fusion", "borda")
CLINICAL = Method("baseline", "clinical")
COMBINED = Method("combined", "panel+clinical")
RAW = Method("raw", "uncalibrated")  # the panel's own scores, which calibrate the frozen model


def baseline(name: str) -> Method:
    return Method("baseline", name)


def no_genes(kind: str) -> Method:
    return baseline("majority" if kind == "classes" else "average")


def top_genes(kind: str) -> Method:
    return baseline("t_test" if kind == "classes" else "top_genes")


def consensus_set(votes: int, variant: str) -> Method:
    return Method("consensus", "votes", variant=variant, min_votes=votes)
