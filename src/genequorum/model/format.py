"""The saved model: one JSON file of numbers and text, which runs no code on loading."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from genequorum.errors import InputError
from genequorum.evaluate.learners import Ensemble, Forest, Learner, Linear, Svm
from genequorum.evaluate.panel_model import PanelModel
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.splits.training import Scaling

FORMAT: Final = 1
LEARNERS: dict[str, type[Learner]] = {
    "linear": Linear,
    "svm": Svm,
    "forest": Forest,
    "ensemble": Ensemble,
}


def pack(part: Any) -> Any:
    for kind, learner in LEARNERS.items():
        if isinstance(part, learner):
            return {"kind": kind} | {f.name: pack(getattr(part, f.name)) for f in fields(part)}
    return np.asarray(part).tolist()


def unpack(content: Any) -> Any:
    if isinstance(content, dict):
        parts = {name: unpack(part) for name, part in content.items() if name != "kind"}
        return LEARNERS[content["kind"]](**parts)
    return np.array(content) if isinstance(content, list) else content


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PanelGene(Record):
    gene: str
    """As the training data had it; on an array, the probe that was chosen for the symbol."""
    symbol: str
    mean: float
    deviation: float


class Score(Record):
    value: float
    low: float
    high: float


class FrozenModel(Record):
    format: Literal[1]
    card: list[str] = []
    study: str
    classes: list[str]
    other_classes: list[str]
    """The study's classes that this model cannot return."""
    verdict: Literal["signal", "no_signal"]
    verdict_sentence: str
    held_out: dict[str, Score]
    genes: list[PanelGene]
    learner: dict[str, Any]
    slope: float
    offsets: list[float]
    farthest: float
    """The root mean square z-score beyond which a sample is unlike the training data."""
    accepts_missing: bool
    provenance: dict[str, Any]
    scale_detected: bool
    """False if the study overruled what its values looked like."""
    normalisation: FrozenNormalisation
    normalisation_symbols: list[str]

    @model_validator(mode="after")
    def parts_fit(self) -> Self:
        try:
            answer = self.panel().probabilities(np.zeros((len(self.genes), 1)))
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the learner is incomplete: {error}") from None
        known = self.normalisation.genes
        whole = len(known) == len(self.normalisation_symbols) and {*self.ids} <= {*known}
        if answer.shape != (1, len(self.classes)) or not whole:
            raise ValueError("its genes, classes and learner do not fit together")
        return self

    @property
    def ids(self) -> list[str]:
        return [gene.gene for gene in self.genes]

    def panel(self) -> PanelModel:
        """The model over its own genes alone."""
        mean, deviation = np.array([[g.mean, g.deviation] for g in self.genes]).reshape(-1, 2).T
        rows, offsets = np.arange(len(self.genes)), np.array(self.offsets)
        return PanelModel(rows, Scaling(mean, deviation), unpack(self.learner), self.slope, offsets)


def load_model(path: Path) -> FrozenModel:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Models are in models/RECIPE/ of a results folder.")
    try:
        return FrozenModel.model_validate_json(path.read_bytes())
    except ValidationError as invalid:
        first = invalid.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            raise InputError(
                f"{path} has model format {first['input']}, and this release reads up to {FORMAT}. "
                "Upgrade genequorum."
            ) from None
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(
            f"{path} is not a genequorum model, or is damaged ({place}: {first['msg']})."
        ) from None
