"""The saved model: one JSON file of numbers and text, which runs no code on loading."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, model_validator

from genequorum.errors import InputError
from genequorum.model.calibration import Softmax
from genequorum.model.inputs import NewSamples
from genequorum.model.learners import Ensemble, Forest, Linear, Svm
from genequorum.model.model import Model
from genequorum.model.predict import call_samples
from genequorum.model.transform import SelfNormalising, Standardising
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.splits.scaling import Scaling

FORMAT: Final = 2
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
    missing: Literal["never", "sometimes", "by_class"] = "never"
    """In training. Gaps that followed the classes mean "not detected"."""
    level: float | None = None
    """The median normalised value."""
    lowest: float | None = None
    """What a self-normalising model puts for a gene that was not detected."""
    class_means: list[float] = []
    direction: str | None = None
    substitutes: str | None = None

    def moved(self, step: float) -> Self:
        own = {name: getattr(self, name) for name in ("mean", "fill", "level", "lowest")}
        moved = {name: value + step for name, value in own.items() if value is not None}
        means = [mean + step for mean in self.class_means]
        return self.model_copy(update=moved | {"class_means": means})


class Score(Record):
    value: float
    low: float
    high: float


class SelfNormalisation(Record):
    scale: str = Field(pattern="^(counts|linear|log2|ct)$")
    """What new values are taken for, unless the user says otherwise."""
    pseudocount: float = Field(ge=0, lt=1)


class Bridging(Record):
    samples: dict[str, int]
    genes_left_out: list[str]
    auc: float
    called_right: int
    error: float
    """The standard error of the cut-off, in standard deviations of a class."""
    loss: float
    """The balanced accuracy that is lost if the cut-off is out by 1.96 such errors."""


class FrozenModel(Record):
    """A saved model. `predict` classifies new samples, and `card` says what it needs."""

    format: Literal[1, 2]
    """Format 1 lacks the fields that have defaults, and those keep its calls as they were."""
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
    cutoffs: list[float] | None = None
    """Default: the call is the most probable class."""
    positive: str | None = None
    operating_point: dict[str, float] = {}
    farthest: PositiveFloat
    """The root mean square z-score beyond which a sample is unlike the training data."""
    levels: tuple[float, float] | None = None
    """The range of a sample's mean z-score that is like the training data."""
    accepts_missing: bool
    provenance: dict[str, Any]
    scale_detected: bool
    """False if the study overruled what its values looked like."""
    bridging: Bridging | None = None
    self_normalising: SelfNormalisation | None = None
    normalisation: FrozenNormalisation | None = None
    """An ordinary model has this in place of `self_normalising`."""
    normalisation_symbols: list[str] = []

    @model_validator(mode="after")
    def parts_fit(self) -> Self:
        count = len(set(self.classes))
        try:
            answer = self.model().predict(np.zeros((len(self.genes), 1))).scores
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the learner is incomplete: {error}") from None
        lengths = {len(self.classes), len(self.offsets), len(self.cutoffs or self.offsets)}
        lengths |= {len(gene.class_means) or count for gene in self.genes} | {answer.shape[1]}
        if lengths != {count} or bool(self.normalisation) == bool(self.self_normalising):
            raise ValueError("its genes, classes and learner do not fit together")
        if np.isnan(answer).any() or self.positive not in (None, *self.classes):
            raise ValueError("it holds impossible values")
        if own := self.normalisation:
            reference = np.array(own.reference or [1] * len(own.genes) * (own.scale != "counts"))
            named = len(own.genes) == len(self.normalisation_symbols) == len(reference)
            sizes = (own.offset, own.factor_scale, own.mean_size, own.depth or 1, reference.sum())
            if not (named and {*self.ids} <= {*own.genes} and min(sizes) > 0 <= reference.min()):
                raise ValueError("its normalisation is incomplete")
        return self

    @property
    def ids(self) -> list[str]:
        return [gene.gene for gene in self.genes]

    @property
    def symbols(self) -> list[str]:
        return [gene.symbol for gene in self.genes]

    @property
    def scale(self) -> str:
        own = self.self_normalising or self.normalisation
        return own.scale if own else ""

    @property
    def focus(self) -> int:
        """The place of a pair's positive class."""
        return self.classes.index(self.positive) if self.positive else 1

    @property
    def scored_classes(self) -> list[int]:
        """One score says all there is to say about a pair."""
        return [self.focus] if len(self.classes) == 2 else list(range(len(self.classes)))

    def midpoint(self) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's mean over the classes, and the weight that each class has in it."""
        if all(gene.class_means for gene in self.genes):
            shares = np.full(len(self.classes), 1 / len(self.classes))
            return np.array([gene.class_means for gene in self.genes]) @ shares, shares
        counts = np.array([self.provenance["samples"][name] for name in self.classes])
        return np.array([gene.mean for gene in self.genes]), counts / counts.sum()

    def calibration(self) -> Softmax:
        offsets = np.array(self.offsets)
        return Softmax(self.slope, offsets, np.array(self.cutoffs or -offsets / self.slope))

    def model(self) -> Model:
        def column(name: str) -> np.ndarray:
            return np.array([getattr(gene, name) for gene in self.genes], dtype=float)

        mean, fills = column("mean"), column("fill")
        shared = (np.where(np.isnan(fills), mean, fills), Scaling(mean, column("deviation")))
        transform = Standardising(*shared)
        if own := self.self_normalising:
            transform = SelfNormalising(*shared, column("level"), column("lowest"), own.pseudocount)
        return Model(transform, unpack(self.learner), self.calibration())

    def predict(
        self, table: pd.DataFrame, scale: str | None = None, prevalence: float | None = None
    ) -> pd.DataFrame:
        """What `genequorum predict` writes. `table` is genes x samples, or samples x genes."""
        names = {*self.ids, *self.symbols}
        if table.columns.astype(str).isin(names).sum() > table.index.astype(str).isin(names).sum():
            table = table.T
        table = table.rename(index=str, columns=str).astype(float)
        new = NewSamples.of(table, pd.Series("", table.index), scale, "The table")
        return call_samples(self, new, prevalence).table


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
