"""From new samples, as a user has them, to the values that a frozen model takes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source.gene_ids import locate_genes
from genequorum.source.scale import (
    FAILED_WELLS,
    LARGEST_LOG,
    MANY_FEATURES,
    USUAL_LOG,
    detect_scale,
)

if TYPE_CHECKING:
    from genequorum.model.frozen import FrozenModel

SCALES = {
    "counts": "raw read counts",
    "linear": "unlogged values",
    "log2": "log2 values",
    "ct": "Ct values",
    "as_is": "values on the scale of the training data",
}
UNLOGGED = ("counts", "linear")
SMALLEST_SHARE_OF_GENES = 0.5
FAILED_LIBRARY = 1 / 200  # of the training libraries' mean size


class ForeignInputError(InputError):
    """The samples can be scored, but the model's cut-off is not known to hold for them."""


@dataclass(frozen=True)
class NewSamples:
    values: pd.DataFrame
    """Genes x samples, with NaN for what is blank or undetected."""
    undetected: np.ndarray
    symbols: pd.Series
    scale: str | None
    """As the user has stated it."""
    origin: str

    @classmethod
    def of(
        cls,
        values: pd.DataFrame,
        symbols: pd.Series,
        scale: str | None,
        origin: str,
        undetected: pd.DataFrame | None = None,
        expected: str | None = None,
    ) -> Self:
        """Columns of one name are averaged, as replicates. The model's scale is `expected`."""
        if scale not in (None, *SCALES):
            raise InputError(f"The scale is one of counts, linear, log2 and ct, not {scale!r}.")
        absent = (
            pd.DataFrame(False, values.index, values.columns) if undetected is None else undetected
        )
        if scale == "ct":
            absent = absent | (values >= min(FAILED_WELLS))
        elif not scale and expected == "ct":  # other large values must still show a wrong scale
            absent = absent | values.isin(FAILED_WELLS)
        values = values.mask(absent.to_numpy()) if absent.any(axis=None) else values
        if not values.columns.is_unique:
            values, absent = (
                own.T.groupby(level=0, sort=False).mean().T for own in (values, absent)
            )
        return cls(
            values, (absent > 0).to_numpy() & values.isna().to_numpy(), symbols, scale, origin
        )

    def rows_of(self, frozen: FrozenModel) -> np.ndarray:
        """Of the panel's genes; -1 for one that is absent."""
        return locate_genes(frozen.ids, frozen.symbols, self.values.index, self.symbols)

    def lacks(self, frozen: FrozenModel) -> InputError:
        absent = np.array(frozen.symbols)[self.rows_of(frozen) < 0].tolist()
        return InputError(
            f"{self.origin} lacks {len(absent)} of the model's {len(frozen.ids)} panel genes: "
            f"{listed(absent, 50)}. Its ids look like {self.values.index[0]!r}, and the model's "
            f"like {frozen.ids[0]!r}; if they are of another kind, give --genes. If its platform "
            "does not measure those genes, `genequorum calibrate` can leave them out."
        )

    def wrong_scale(
        self, scale: str, found: str, kind: type[InputError] = InputError
    ) -> InputError:
        return kind(
            f"{self.origin} is on the wrong scale: it was read as {SCALES[scale]}, but {found}. "
            "Say what it holds with --scale counts, linear, log2 or ct. If it comes from "
            "another platform, use `genequorum calibrate`."
        )


def as_log2(values: np.ndarray, scale: str) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return (
            np.log2(np.maximum(values, 0))
            if scale in UNLOGGED
            else -values
            if scale == "ct"
            else values
        )


def check_scale(frozen: FrozenModel, new: NewSamples, given: np.ndarray) -> None:
    """Stop where the values themselves say that they are not what they are taken for."""
    scale, values = new.scale or frozen.scale, new.values.to_numpy(float)
    if scale == "counts" and (given < 0).any():
        raise new.wrong_scale(scale, "some values are negative")
    lowest, highest = (own.reduce(values, None, initial=0) for own in (np.fmin, np.fmax))
    largest = max(-lowest, highest)
    if new.scale == "linear" and lowest < 0 and largest <= USUAL_LOG + 10:
        raise new.wrong_scale(scale, "its values are small and some are negative, like logarithms")
    if new.scale or not frozen.scale_detected or not largest:
        return
    found = detect_scale(values)
    differs = (found.scale in UNLOGGED) != (scale in UNLOGGED)
    if frozen.normalisation and scale == "counts":
        differs = found.scale != scale
    elif len(values) < MANY_FEATURES:
        # Few values say little, but a self-normalising model would not notice a second logarithm.
        small = largest <= USUAL_LOG + 10 and np.nansum(values % 1) > 0
        differs = not frozen.normalisation and (
            small if scale in UNLOGGED else largest > 4 * LARGEST_LOG
        )
    if differs:
        raise new.wrong_scale(scale, f"it seems to hold {found.reason}")


def model_values(frozen: FrozenModel, new: NewSamples) -> tuple[np.ndarray, np.ndarray]:
    """The panel's genes x samples, and for each sample why it cannot be used, or a blank."""
    rows, values = new.rows_of(frozen), new.values.to_numpy(float)
    if (rows < 0).any():
        raise new.lacks(frozen)
    given, reasons = values[rows], np.full(values.shape[1], "", dtype=object)
    check_scale(frozen, new, given)
    if frozen.normalisation:
        ready = normalised(frozen, new, reasons)
    else:
        scale = new.scale or frozen.scale
        # A gene that had gaps in training gets the fill that held-out samples got.
        gapless = np.array(
            [gene.missing == "never" or scale != frozen.scale for gene in frozen.genes]
        )
        ready = np.where(new.undetected[rows] & gapless[:, None], -np.inf, as_log2(given, scale))
        whole = scale == "counts" and not np.nansum(given % 1)
        reasons[whole & (np.nansum(given, axis=0) < 2 * len(rows))] = "too few reads"
        reasons[np.isfinite(ready).sum(axis=0) < 1 + (scale not in UNLOGGED)] = (
            "too few genes detected"
        )
    blank = (
        np.isnan(ready)
        & np.array([gene.missing != "by_class" for gene in frozen.genes], bool)[:, None]
    )
    for sample in np.flatnonzero(blank.sum(axis=0) > len(rows) / 2 * frozen.accepts_missing):
        reasons[sample] = (
            f"no value for {listed(np.array(frozen.symbols)[blank[:, sample]].tolist(), 5)}"
        )
    reasons[np.isnan(values).all(axis=0)] = "no values"
    return ready, reasons


def normalised(frozen: FrozenModel, new: NewSamples, reasons: np.ndarray) -> np.ndarray:
    """For an ordinary model: as the training cohort was normalised. It adds to `reasons`."""
    wanted = frozen.normalisation
    assert wanted
    if new.scale and new.scale.replace("log2", "as_is") != wanted.scale:
        raise InputError(
            f"This model is not self-normalising, and needs {SCALES[wanted.scale]}. To use it on "
            f"{SCALES[new.scale]}, carry it over with `genequorum calibrate`."
        )
    rows = locate_genes(wanted.genes, frozen.normalisation_symbols, new.values.index, new.symbols)
    aligned = np.where(rows[:, None] >= 0, new.values.to_numpy(float)[rows], np.nan)
    if wanted.scale == "counts":
        if (rows >= 0).mean() < SMALLEST_SHARE_OF_GENES:
            raise InputError(
                f"{new.origin} has only {(rows >= 0).sum():,} of the {len(rows):,} genes that "
                f"normalisation was made on, and it needs {SMALLEST_SHARE_OF_GENES:.0%} of them. "
                "Give the whole count table, not only the panel genes."
            )
        depth = min(wanted.mean_size, wanted.depth or np.inf)
        reasons[np.nansum(aligned, axis=0) < FAILED_LIBRARY * depth] = "too few reads"
        reasons[np.isnan(aligned).mean(axis=0) > 1 - SMALLEST_SHARE_OF_GENES] = "too few genes"
    return wanted.apply(aligned)[pd.Index(wanted.genes).get_indexer(frozen.ids)]
