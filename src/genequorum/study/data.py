"""Settings for the cohort: where it comes from, who is in it, how it is normalised."""

from typing import Literal

from genequorum.study.base import Settings, UserPath
from genequorum.study.remote import GdcSource, GeoSource


class Source(Settings):
    """Where the data comes from. Give one of `expression`, `gdc` and `geo`."""

    expression: UserPath | None = None
    """The expression table. Without `samples`, one table that holds features and label."""
    samples: UserPath | None = None
    """The sample table; its first column is the sample id."""
    genes: UserPath | None = None
    """A gene table with ids, symbols and, optionally, gene types."""
    gdc: GdcSource | None = None
    geo: GeoSource | None = None


class CohortSettings(Settings):
    """Which samples are studied, and their classes and patients."""

    label: str
    """The column that holds each sample's class."""
    classes: dict[str, list[str]] | list[str] | None = None
    """Classes to keep, in order; or a map from each class to the labels merged into it."""
    positive: str | None = None
    """The class that sensitivities and fold changes refer to. Default: the later of a pair."""
    keep: dict[str, list[str]] = {}
    """Keep only the samples with one of these values in these columns."""
    patient: str | None = None
    """The column that names the patient."""
    patient_pattern: str | None = None
    """A regular expression whose first group takes the patient from that column."""
    batch: str | None = None
    """The column that names the batch."""
    covariates: list[str] = []
    """Clinical columns for a baseline model without genes."""
    confounders: list[str] = []
    """Further columns to test as confounders."""


class NormaliseSettings(Settings):
    """Gene filters and normalisation. None of it reads labels."""

    engine: Literal["builtin", "edger"] = "builtin"
    """What computes TMM and log-CPM. `edger` needs R; the two agree to 1e-9."""
    scale: Literal["auto", "counts", "linear", "as_is"] = "auto"
    """What the values are: counts get TMM, linear values are logged, the rest is left alone."""
