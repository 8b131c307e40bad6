"""The saved model: one JSON file of numbers and text, which runs no code on loading."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, PositiveFloat, ValidationError, model_validator

from genequorum.errors import InputError
from genequorum.model.calibration import Softmax
from genequorum.model.learners import Ensemble, Forest, Linear, Svm
from genequorum.model.model import Model
from genequorum.model.predict import call_samples
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.splits.scaling import Scaling

FORMAT: Final = 1
LEARNERS: dict[str, Any] = {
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
    if not np.isfinite(np.array(content, dtype=float)).all():
        raise ValueError("the learner holds a number that is not finite")
    return np.array(content) if isinstance(content, list) else content


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PanelGene(Record):
    gene: str
    """As the training data had it; on an array, the probe that was chosen for the symbol."""
    symbol: str
    mean: float
    deviation: PositiveFloat
    fill: float | None = None
    """What takes the place of a missing value. Default: the mean."""
    often_undetected: bool = False
    """Whether its gaps followed the classes, so that a blank means "not detected"."""


class Score(Record):
    value: float
    low: float
    high: float


class FrozenModel(Record):
    """A saved model. `predict` classifies new samples, and `card` says what it needs."""

    format: Literal[1]
    card: list[str] = []
    study: str
    classes: list[str]
    other_classes: list[str]
    """The study's classes that this model cannot return."""
    verdict: Literal["signal", "no_signal"]
    verdict_sentence: str
    beats_chance: bool = True
    """Whether the panel's own held-out interval lies above chance."""
    held_out: dict[str, Score]
    genes: list[PanelGene]
    learner: dict[str, Any]
    slope: PositiveFloat
    offsets: list[float]
    farthest: PositiveFloat
    """The root mean square z-score beyond which a sample is unlike the training data."""
    levels: tuple[float, float] = (-np.inf, np.inf)
    """The range of a sample's mean z-score that is like the training data."""
    accepts_missing: bool
    provenance: dict[str, Any]
    scale_detected: bool
    """False if the study overruled what its values looked like."""
    normalisation: FrozenNormalisation
    normalisation_symbols: list[str]

    @model_validator(mode="after")
    def parts_fit(self) -> Self:
        try:
            answer = self.model().predict(np.zeros((len(self.genes), 1))).scores
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the learner is incomplete: {error}") from None
        frozen, shape = self.normalisation, (1, len(set(self.classes)))
        named = len(frozen.genes) == len(self.normalisation_symbols) and {*self.ids} <= {
            *frozen.genes
        }
        if answer.shape != shape or len(self.offsets) != shape[1] or not named:
            raise ValueError("its genes, classes and learner do not fit together")
        sizes = (frozen.offset, frozen.factor_scale, frozen.mean_size, frozen.depth or 1)
        reference = np.array(frozen.reference or [], dtype=float)
        whole = frozen.scale != "counts" or (
            len(reference) == len(frozen.genes) and reference.any()
        )
        if min(sizes) <= 0 or (reference < 0).any() or not whole or np.isnan(answer).any():
            raise ValueError("it holds impossible numbers")
        return self

    @property
    def ids(self) -> list[str]:
        return [gene.gene for gene in self.genes]

    def model(self) -> Model:
        numbers = [[g.mean if g.fill is None else g.fill, g.mean, g.deviation] for g in self.genes]
        fills, *scaling = np.array(numbers).reshape(-1, 3).T
        calibration = Softmax(self.slope, np.array(self.offsets))
        return Model(fills, Scaling(*scaling), unpack(self.learner), calibration)

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """What `genequorum predict` writes. `table` is genes x samples, or samples x genes."""
        names = {*self.ids, *(gene.symbol for gene in self.genes)}
        if table.columns.astype(str).isin(names).sum() > table.index.astype(str).isin(names).sum():
            table = table.T
        table = table.rename(index=str, columns=str)
        return call_samples(self, table, pd.Series("", table.index), "the table").table


def load_model(file: str | Path) -> FrozenModel:
    """Read a file from `models/` in a results folder. Loading runs no code."""
    path = Path(file)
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
