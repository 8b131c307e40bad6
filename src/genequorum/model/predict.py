"""Classify new samples with a frozen model, each by itself, or say why that cannot be done."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.model.card import INPUTS, SMALLEST_SHARE_OF_GENES, cautions
from genequorum.model.likeness import distances, fits_better, levels, without_offset
from genequorum.names import listed
from genequorum.outcome import Prediction
from genequorum.source.gene_ids import locate_genes
from genequorum.source.scale import MANY_FEATURES, detect_scale

if TYPE_CHECKING:
    from genequorum.model.frozen import FrozenModel

FAR = "far from the training data"
FAILED_LIBRARY = 1 / 200  # of the training libraries' mean size


@dataclass(frozen=True)
class Calls:
    table: pd.DataFrame
    notes: list[str]
    prediction: Prediction
    called: np.ndarray
    """The samples that got a class."""


def wrong_scale(frozen: FrozenModel, origin: str, found: str) -> InputError:
    wanted = INPUTS[frozen.normalisation.scale]
    return InputError(f"{origin} is on the wrong scale: the model needs {wanted}, but {found}.")


def aligned_values(
    frozen: FrozenModel, table: pd.DataFrame, symbols: pd.Series, origin: str
) -> tuple[np.ndarray, np.ndarray]:
    """The table in the order of the normalisation's genes, and the panel's rows in that."""
    wanted, values = frozen.normalisation, table.to_numpy(float)
    rows = locate_genes(wanted.genes, frozen.normalisation_symbols, table.index, symbols)
    panel = pd.Index(wanted.genes).get_indexer(frozen.ids)
    if absent := [
        gene.symbol for gene, row in zip(frozen.genes, rows[panel], strict=True) if row < 0
    ]:
        raise InputError(
            f"{origin} lacks {len(absent)} of the model's {len(panel)} panel genes: "
            f"{listed(absent, 50)}. Its ids look like {table.index[0]!r}, and the model's like "
            f"{frozen.ids[0]!r}; if they are of another kind, give --genes."
        )
    if wanted.scale == "counts" and (rows >= 0).mean() < SMALLEST_SHARE_OF_GENES:
        raise InputError(
            f"{origin} has only {(rows >= 0).sum():,} of the {len(rows):,} genes that "
            f"normalisation was made on, and it needs {SMALLEST_SHARE_OF_GENES:.0%} of them. Give "
            "the whole count table, not only the panel genes."
        )
    if frozen.scale_detected and np.nansum(np.abs(values)):
        found = detect_scale(values)
        logging_differs = (found.scale == "as_is") != (wanted.scale == "as_is")
        sure = wanted.scale == "counts" or (logging_differs and len(values) >= MANY_FEATURES)
        if sure and found.scale != wanted.scale:
            raise wrong_scale(frozen, origin, f"it holds {found.reason}")
    return np.where(rows[:, None] >= 0, values[rows], np.nan), panel


def check_reading(frozen: FrozenModel, given: np.ndarray, values: np.ndarray, origin: str) -> None:
    """Stop if the panel's values would make far more sense on another scale."""
    model = frozen.model()
    z_scores, spread = model.standardise(values), model.scaling.deviation
    if frozen.normalisation.scale == "linear" and fits_better(model.standardise(given), z_scores):
        raise wrong_scale(frozen, origin, "its values seem to be logged already")
    upside_down = without_offset(model.standardise(-values), spread)
    if fits_better(upside_down, without_offset(z_scores, spread)):
        raise wrong_scale(frozen, origin, "its values run the other way, as Ct values do")


def faults(frozen: FrozenModel, aligned: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each sample, why it can get no class, or a blank."""
    z_scores, wanted = frozen.model().standardise(values), frozen.normalisation
    level, (low, high) = levels(z_scores), frozen.levels
    unlike = (distances(z_scores) > frozen.farthest) | (level < low) | (level > high)
    reasons = np.where(unlike, FAR, "").astype(object)
    blank = np.isnan(values) & ~np.array([g.often_undetected for g in frozen.genes], bool)[:, None]
    for sample in np.flatnonzero(blank.sum(axis=0) > len(blank) / 2 * frozen.accepts_missing):
        genes = [
            gene.symbol for gene, gap in zip(frozen.genes, blank[:, sample], strict=True) if gap
        ]
        reasons[sample] = f"no value for {listed(genes, 5)}"
    if wanted.scale == "counts":
        depth = min(wanted.mean_size, wanted.depth or np.inf)
        reasons[np.nansum(aligned, axis=0) < FAILED_LIBRARY * depth] = "too few reads"
        reasons[np.isnan(aligned).mean(axis=0) > 1 - SMALLEST_SHARE_OF_GENES] = "too few genes"
    reasons[np.isnan(aligned).all(axis=0)] = "no values"
    return reasons


def call_samples(
    frozen: FrozenModel, table: pd.DataFrame, symbols: pd.Series, origin: str
) -> Calls:
    """`table` is genes x samples, as the user has it, and `symbols` names its rows."""
    aligned, panel = aligned_values(frozen, table, symbols, origin)
    values, samples = frozen.normalisation.apply(aligned)[panel], table.columns
    if len(panel):
        check_reading(frozen, aligned[panel], values, origin)
    reasons = faults(frozen, aligned, values)
    called = reasons == ""
    strays = [
        f"{listed(samples[reasons == why], 10)}: {why}" for why in dict.fromkeys(reasons[~called])
    ]
    if not called.any() or (~called).sum() > max(1, len(samples) / 3):
        raise InputError(
            f"{origin} does not look like the model's training data, so no sample was classified "
            f"({'; '.join(strays)}). The model needs {INPUTS[frozen.normalisation.scale]}. Check "
            "the units, the platform and the tissue, or remove those samples."
        )
    prediction = frozen.model().predict(values)
    calls = pd.DataFrame(prediction.scores, columns=[f"p_{name}" for name in frozen.classes])
    calls.insert(0, "prediction", np.array(frozen.classes)[prediction.decisions])
    calls.loc[~called] = np.nan
    calls.insert(0, "sample", samples)
    notes = [*cautions(frozen), *(f"No class for {stray}." for stray in strays)]
    if (filled := called & np.isnan(values).any(axis=0)).any():
        notes.append(
            f"Blanks were filled in from the training data: {listed(samples[filled], 50)}."
        )
        reasons[filled] = "blanks filled in"
    if frozen.verdict == "no_signal" or not frozen.beats_chance:
        why = "unsupported (no_signal)" if frozen.verdict == "no_signal" else "unsupported"
        reasons = np.array([f"{own}; {why}" if own else why for own in reasons])
    if (reasons != "").any():
        calls["warning"] = reasons
    return Calls(calls, notes, prediction, called)
