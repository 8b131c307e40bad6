"""Settings for the cohort: where it comes from, who is in it, how it is normalised."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from genequorum.study.base import Settings, UserPath, as_list, compiled
from genequorum.study.remote import GdcSource, GeoSource


def _as_text(value: Any) -> Any:
    """YAML reads a bare true or false as a boolean, but a table's cell is text."""
    return str(value) if isinstance(value, bool) else value


OUTCOME_KEYS = ("label", "time", "event", "event_values", "value")
Value = Annotated[str, BeforeValidator(_as_text)]
Values = Annotated[list[Value], BeforeValidator(as_list)]


class Source(Settings):
    """Where the data comes from. Give one of `expression`, `gdc` and `geo`."""

    expression: UserPath | None = None
    """The expression table, or a folder of count files, one for each sample. Without `samples`,
    one table that holds features and label."""
    samples: UserPath | None = None
    """The sample table. Its ids are in a column called `sample`, or in the one that matches."""
    genes: UserPath | None = None
    """A gene table with ids, symbols and, optionally, gene types."""
    transcripts: UserPath | None = None
    """A transcript-to-gene table. With it, transcripts are summed to genes."""
    nominal: bool = False
    """Treat every feature's values as categories, even where they are written as numbers."""
    extra_features: Values = Field(default_factory=list)
    """Clinical columns of the expression table that a panel may use. Among many measurements,
    they are otherwise left out."""
    gdc: GdcSource | None = None
    """A TCGA project from the Genomic Data Commons."""
    geo: GeoSource | None = None
    """One or more series from the Gene Expression Omnibus."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.expression, self.gdc, self.geo)) != 1:
            raise ValueError("give exactly one of `expression`, `gdc` and `geo`")
        return self


class CohortSettings(Settings):
    """Which samples are studied, and their outcomes and patients. The outcome is a `label`, or a
    `time` with an `event`, or a `value`."""

    label: str | None = None
    """The column that holds each sample's class. In a table without a header, its number."""
    time: str | None = None
    """For survival: the column with the time to the event or to the last follow-up."""
    event: str | None = None
    """For survival: the column that says whether the event was seen, as 0/1 or Alive/Dead."""
    event_values: Values = Field(default_factory=list)
    """The entries of `event` that mean an event, where that is not plain. Others are censored."""
    time_unit: Literal["days", "weeks", "months", "years"] | None = None
    """The unit of `time`. Cohorts that state it are brought to the first cohort's."""
    horizons: Annotated[list[PositiveFloat], BeforeValidator(as_list)] = Field(default_factory=list)
    """Times at which survival is predicted and scored. Default: the quartiles of event times."""
    value: str | None = None
    """The column with a measured value to predict."""
    classes: dict[Value, Values] | list[Value] | None = None
    """Classes to keep, in order; or a map from each class to the labels merged into it."""
    positive: Value | None = None
    """The class that sensitivities and fold changes refer to. Default: the later of a pair."""
    keep: dict[str, Values] = Field(default_factory=dict)
    """Keep only the samples with one of these values in these columns."""
    patient: str | None = None
    """The column that names the patient. Default: a column called patient, subject or donor,
    else TCGA barcodes."""
    patient_pattern: str | None = None
    """A regular expression whose first group takes the patient from that column, or from the
    sample id if `patient` is not set."""
    batch: str | None = None
    """The column that names the batch. Default: a column called batch."""
    covariates: Values = Field(default_factory=list)
    """Clinical columns. They get a model of their own, and one together with the panel."""
    confounders: Values = Field(default_factory=list)
    """Further columns to test as confounders."""

    @field_validator("patient_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        compiled(pattern or "")
        return pattern

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if bool(self.time) != bool(self.event):
            raise ValueError("survival needs both `time` and `event` (--time and --event)")
        if sum(map(bool, (self.label, self.time, self.value))) > 1:
            raise ValueError("give only one of `label`, `time` with `event`, and `value`")
        if (self.time or self.value) and (self.classes or self.positive):
            raise ValueError(
                "`classes` and `positive` go with `label`. To choose samples, use `keep`"
            )
        return self

    @property
    def kind(self) -> str:
        """Of the outcome; blank if none is named."""
        return "classes" if self.label else "survival" if self.time else "value" * bool(self.value)

    @property
    def outcome_columns(self) -> list[str]:
        return [name for name in (self.label, self.time, self.event, self.value) if name]

    def reserved_columns(self) -> list[str]:
        """Columns that describe samples, and so are never features. The outcome's come first."""
        named = [self.patient, self.batch, *self.keep, *self.covariates, *self.confounders]
        return [*self.outcome_columns, *filter(None, named)]


class NormaliseSettings(Settings):
    """Gene filters and normalisation. None of it reads labels."""

    engine: Literal["builtin", "edger"] = "builtin"
    """What computes TMM and log-CPM. `edger` needs R; the two agree to 1e-9."""
    scale: Literal["auto", "counts", "linear", "log2", "ct", "as_is"] = "auto"
    """What the values are: counts get TMM, linear values are logged, Ct values change sign, and
    the rest is left alone. `auto` judges from the values, and stops where they do not settle it."""
    protein_coding: bool = True
    """Leave out genes that are known not to code for a protein."""
    min_samples: int = Field(10, ge=1)
    """Keep a gene that is seen in this many samples (in a quarter of a cohort too small for it)."""
    depth: Literal["auto", "equalise", "keep"] = "auto"
    """Whether deep libraries are thinned to the depth of the shallow ones, so that depth cannot
    pass for biology. `auto` does so when library sizes are very uneven."""
