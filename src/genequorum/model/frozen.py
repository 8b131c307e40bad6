"""The saved model: one JSON file of numbers and text, which runs no code on loading."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, model_validator

from genequorum.errors import InputError
from genequorum.model.calibration import CALIBRATIONS
from genequorum.model.inputs import NewSamples
from genequorum.model.learners import Ensemble, Forest, Linear, Svm
from genequorum.model.likeness import USUAL_SHIFT
from genequorum.model.model import Model, with_covariates
from genequorum.model.predict import call_samples
from genequorum.model.transform import SelfNormalising, Standardising
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.outcome import Calibration
from genequorum.splits.scaling import Scaling

FORMAT: Final = 3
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
    auc: float | None = None
    called_right: int | None = None
    error: float
    """The standard error of the cut-off, in standard deviations of a class."""
    loss: float | None = None
    """The balanced accuracy that is lost if the cut-off is out by 1.96 such errors."""


class Combined(Record):
    """A model of the panel's scores and of covariates, in that order."""

    covariates: dict[str, list[str]]
    """Each one's categories. A number has none."""
    fills: list[float]
    means: list[float]
    deviations: list[PositiveFloat]
    learner: dict[str, Any]
    slope: PositiveFloat
    offsets: list[float]
    cutoffs: list[float]
    held_out: dict[str, Score]

    def model(self, outcome: str) -> Model:
        scaling = Scaling(np.array(self.means), np.array(self.deviations))
        calibration = CALIBRATIONS[outcome](
            self.slope, np.array(self.offsets), np.array(self.cutoffs)
        )
        return Model(
            Standardising(np.array(self.fills), scaling), unpack(self.learner), calibration
        )


class FrozenModel(Record):
    """A saved model. `predict` scores new samples, and `card` says what it needs."""

    format: Literal[1, 2, 3]
    """Earlier formats lack fields that have defaults, and those keep their calls as they were."""
    card: list[str] = []
    study: str
    outcome: Literal["classes", "survival", "value"] = "classes"
    measures: str = ""
    """The column that held the times or the values."""
    horizons: list[float] = []
    classes: list[str]
    """For survival and for a value, the strata of the training samples."""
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
    usual_shift: PositiveFloat = USUAL_SHIFT
    """How far a table's mean z-scores may lie from the training data's, as a root mean square."""
    accepts_missing: bool
    provenance: dict[str, Any]
    scale_detected: bool
    """False if the study overruled what its values looked like."""
    bridging: Bridging | None = None
    self_normalising: SelfNormalisation | None = None
    normalisation: FrozenNormalisation | None = None
    """An ordinary model has this in place of `self_normalising`."""
    normalisation_symbols: list[str] = []
    combined: Combined | None = None

    @model_validator(mode="after")
    def parts_fit(self) -> Self:
        count = len(set(self.classes))
        try:
            scores = self.model().scores(np.zeros((len(self.genes), 1)))
            answer = self.calibration().apply(scores).scores
            if self.combined:
                blanks = np.full(
                    (sum(len(own) or 1 for own in self.combined.covariates.values()), 1), np.nan
                )
                both = self.combined.model(self.outcome).predict(with_covariates(scores, blanks))
                answer = np.vstack([answer, both.scores])
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"the learner is incomplete: {error}") from None
        lengths = {len(self.classes), *(len(gene.class_means) or count for gene in self.genes)}
        if self.outcome == "classes":
            lengths |= {len(self.offsets), len(self.cutoffs or self.offsets), answer.shape[1]}
        elif answer.shape[1] != 1 + len(self.horizons) or not self.cutoffs:
            lengths = set()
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
        """The place of a pair's positive class, or of the only score."""
        return (
            self.classes.index(self.positive) if self.positive else int(self.outcome == "classes")
        )

    @property
    def scored_classes(self) -> list[int]:
        """One score says all there is to say about a pair."""
        several = self.outcome == "classes" and len(self.classes) > 2
        return list(range(len(self.classes))) if several else [self.focus]

    def midpoint(self) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's mean over the classes, and the weight that each class has in it."""
        if self.outcome != "classes":
            return np.array([gene.mean for gene in self.genes]), np.ones(1)
        if all(gene.class_means for gene in self.genes):
            shares = np.full(len(self.classes), 1 / len(self.classes))
            return np.array([gene.class_means for gene in self.genes]) @ shares, shares
        counts = np.array([self.provenance["samples"][name] for name in self.classes])
        return np.array([gene.mean for gene in self.genes]), counts / counts.sum()

    def calibration(self) -> Calibration:
        offsets = np.array(self.offsets)
        cutoffs = np.array(self.cutoffs or -offsets / self.slope)
        return CALIBRATIONS[self.outcome](self.slope, offsets, cutoffs)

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
        self,
        table: pd.DataFrame,
        scale: str | None = None,
        prevalence: float | None = None,
        samples: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """What `genequorum predict` writes. `table` is genes x samples, or samples x genes.

        With `samples`, which has the covariates by sample id, the combined model is used.
        """
        names = {*self.ids, *self.symbols}
        if table.columns.astype(str).isin(names).sum() > table.index.astype(str).isin(names).sum():
            table = table.T
        table = table.rename(index=str, columns=str).astype(float)
        if not table.index.is_unique:
            from genequorum.source.local.gene_ids import one_row_per_gene  # loads the file readers

            table = one_row_per_gene(table, Path("the table"), [])
        new = NewSamples.of(table, pd.Series("", table.index), scale, "The table", None, self.scale)
        if samples is not None:
            samples = (
                samples.rename(index=str, columns=str)
                .astype(object)
                .map(lambda c: "" if pd.isna(c) else str(c))
            )
        return call_samples(self, new, prevalence, covariates=samples).table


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
