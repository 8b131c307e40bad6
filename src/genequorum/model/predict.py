"""Score new samples with a frozen model, each by itself, or say why that cannot be done."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.model import likeness
from genequorum.model.card import cautions
from genequorum.model.inputs import (
    SCALES,
    UNLOGGED,
    ForeignInputError,
    NewSamples,
    as_log2,
    model_values,
)
from genequorum.model.model import Model, with_covariates
from genequorum.names import listed
from genequorum.outcome import Prediction

if TYPE_CHECKING:
    from genequorum.model.frozen import FrozenModel

RISK_GROUPS = ("low", "high")
FAR = "far from the training data"
REMEDY = (
    "Check the units (--scale) and the tissue. If it comes from another platform or lab, carry the "
    "model over with `genequorum calibrate` and a few labelled samples."
)


@dataclass(frozen=True)
class Calls:
    table: pd.DataFrame
    notes: list[str]
    prediction: Prediction
    called: np.ndarray
    """The samples that got a class."""


def check_reading(frozen: FrozenModel, new: NewSamples, values: np.ndarray) -> None:
    """Stop if the panel's values would make far more sense on another scale."""
    transform, scale = frozen.model().transform, new.scale or frozen.scale
    given = new.values.to_numpy(float)[new.rows_of(frozen)]

    def misfit(own: np.ndarray) -> np.ndarray:
        return likeness.without_offset(transform.z_scores(own), transform.scaling.deviation)

    if scale in UNLOGGED and likeness.fits_better(
        transform.z_scores(given), transform.z_scores(values)
    ):
        raise new.wrong_scale(scale, "its values seem to be logged already", ForeignInputError)
    if likeness.fits_better(
        misfit(as_log2(given, "log2" if scale == "ct" else "ct")), misfit(values)
    ):
        raise new.wrong_scale(
            scale, "its values run the other way, as log2 and Ct values do", ForeignInputError
        )


def strays_of(samples: pd.Index, reasons: np.ndarray) -> list[str]:
    return [
        f"{listed(samples[reasons == why], 10)}: {why}" for why in dict.fromkeys(reasons) if why
    ]


def too_many(strays: np.ndarray) -> bool:
    return bool(strays.all() or strays.sum() > max(1, len(strays) / 3))


def check_likeness(
    frozen: FrozenModel, new: NewSamples, values: np.ndarray, reasons: np.ndarray
) -> None:
    """Give stray samples their reason, and stop if the whole input is foreign."""
    transform, usable = frozen.model().transform, reasons == ""
    z_scores = transform.z_scores(values)
    level, (low, high) = likeness.levels(z_scores), frozen.levels or (-np.inf, np.inf)
    far = usable & (
        (likeness.distances(z_scores) > frozen.farthest) | (level < low) | (level > high)
    )
    centres = np.array([gene.class_means for gene in frozen.genes]).reshape(len(values), -1)
    counts = frozen.bridging.samples if frozen.bridging else frozen.provenance["samples"]
    if too_many(far[usable]):
        why = f"{listed(new.values.columns[far], 10)}: {FAR}"
    elif centres.size and likeness.is_shifted(
        z_scores[usable & ~far],
        transform.scaling.apply(centres).T,
        sum(counts.values()),
        frozen.farthest,
        frozen.usual_shift,
    ):
        why = "the panel's genes stand at other levels relative to one another"
    else:
        reasons[far] = FAR
        return
    raise ForeignInputError(
        f"{new.origin} does not look like the model's training data, so no sample was classified "
        f"({why}). It was read as {SCALES[new.scale or frozen.scale]}. {REMEDY}"
    )


def at_prevalence(model: Model, frozen: FrozenModel, prevalence: float) -> Model:
    if frozen.outcome != "classes" or len(frozen.classes) > 2 or not 0 < prevalence < 1:
        raise InputError("--prevalence is the positive class's share of a pair, between 0 and 1.")
    counts = np.array([frozen.provenance["samples"][name] for name in frozen.classes])
    shares = np.where(np.arange(2) == frozen.focus, prevalence, 1 - prevalence)
    offsets = model.calibration.offsets + np.log(shares / counts)
    return replace(model, calibration=replace(model.calibration, offsets=offsets))


def calls_table(
    kind: str, classes: Sequence[str], horizons: Iterable[float], prediction: Prediction
) -> pd.DataFrame:
    decisions, scores = prediction
    if kind == "value":
        return pd.DataFrame(scores, columns=["prediction"])
    if kind == "survival":
        table = pd.DataFrame(scores, columns=["risk", *(f"survival_{own:g}" for own in horizons)])
        table.insert(1, "risk_group", np.array(RISK_GROUPS)[decisions])
    else:
        table = pd.DataFrame(scores, columns=[f"p_{name}" for name in classes])
        table.insert(0, "prediction", np.array(classes)[decisions])
    return table


def covariates_of(frozen: FrozenModel, samples: pd.DataFrame, names: pd.Index) -> np.ndarray:
    from genequorum.cohort.covariates import encode  # which `predict` can otherwise spare

    if not frozen.combined:
        raise InputError(
            "This model was made without covariates, so it has no use for a sample table. Leave "
            "out --samples, or rerun its study with `covariates`."
        )
    if len(absent := names.difference(samples.index)):
        raise InputError(f"The sample table has no row for {listed(absent)}. Add their covariates.")
    coding = frozen.combined.covariates
    means = frozen.combined.means[-sum(len(own) or 1 for own in coding.values()) :]
    return encode(samples[~samples.index.duplicated()].loc[names], coding, means)


def call_samples(
    frozen: FrozenModel,
    new: NewSamples,
    prevalence: float | None = None,
    uncalibrated: bool = False,
    covariates: pd.DataFrame | None = None,
) -> Calls:
    """With a sample table of `covariates`, the calls are the combined model's."""
    (values, reasons), samples = model_values(frozen, new), new.values.columns
    if too_many(reasons != ""):
        raise InputError(
            f"Too few samples in {new.origin} can be classified "
            f"({'; '.join(strays_of(samples, reasons))}). Complete or remove them."
        )
    if len(values) and not uncalibrated:
        check_reading(frozen, new, values)
        check_likeness(frozen, new, values, reasons)
    model, called, gaps = frozen.model(), reasons == "", np.isnan(values).any(axis=0)
    if covariates is not None:
        clinical = covariates_of(frozen, covariates, samples)
        assert frozen.combined
        model, values = (
            frozen.combined.model(frozen.outcome),
            with_covariates(model.scores(values), clinical),
        )
        gaps |= np.isnan(clinical).any(axis=0)
    if prevalence is not None:
        model = at_prevalence(model, frozen, prevalence)
    prediction = model.predict(values)
    calls = calls_table(frozen.outcome, frozen.classes, frozen.horizons, prediction)
    calls.loc[~called] = np.nan
    calls.insert(0, "sample", samples)
    notes = [
        *cautions(frozen),
        *(
            f"No {'class' if frozen.outcome == 'classes' else 'prediction'} for {own}."
            for own in strays_of(samples, reasons)
        ),
    ]
    if (filled := called & gaps).any():
        notes.append(
            f"Blanks were filled in from the training data: {listed(samples[filled], 50)}."
        )
        reasons[filled] = "blanks filled in"
    doubts = ["not checked against the training data"] * uncalibrated
    if frozen.verdict == "no_signal" or not frozen.beats_chance:
        doubts.append("unsupported (no_signal)" if frozen.verdict == "no_signal" else "unsupported")
    if any(warnings := ["; ".join(filter(None, [own, *doubts])) for own in reasons]):
        calls["warning"] = warnings
    return Calls(calls, notes, prediction, called)
