"""Telling counts, unlogged values and everything else apart."""

from typing import Literal, NamedTuple

import numpy as np

Scale = Literal["counts", "linear", "ct", "as_is"]
FAILED_WELLS = (99, 999)  # what instruments write for a reaction that never crossed the threshold
EXAMINED = 40
"""Samples looked at, spread over the cohort."""
FEW_FEATURES, MANY_FEATURES = 30, 200
USUAL_LOG, LARGEST_LOG = 30, 50
"""Log2 intensities of proteins, and Ct values, run past the first but not the second."""


class Detection(NamedTuple):
    scale: Scale
    reason: str
    logged: bool = True
    """Whether the values will be on a log scale once normalised, as far as can be told."""
    settled: bool = True
    """False where `scale` is only the likelier of two readings."""


def detect_scale(values: np.ndarray) -> Detection:
    """Judge genes x samples. Counts with a few negative cells are counts, to be refused later."""
    part = np.asarray(values[:, :: max(1, values.shape[1] // EXAMINED)], float)
    features, filled = len(part), np.isfinite(part) & (part != 0)
    if not filled.any():
        return Detection("as_is", "the values are all zero or missing", False)
    part = np.where(np.isinf(part), np.nan, part)[filled.any(axis=1)][:, filled.any(axis=0)]
    nonzero, peaks = part[np.abs(part) > 0], np.nanmax(np.abs(part), axis=1)
    whole, many = np.mean(nonzero % 1 == 0), features >= MANY_FEATURES
    if not many and (((part == 1).mean(axis=1) > 0.3) & (peaks == 1)).any():
        return Detection("as_is", "a short table with yes-or-no features", False)
    if set(np.unique(nonzero[nonzero > LARGEST_LOG])) == {999} and whole < 1:
        reason = "Ct values, with 999 for failed reactions, whose cells should be empty"
        return Detection("as_is", reason, settled=False)

    top = np.quantile(peaks, 0.99 if many else 0.75)
    # Counts vary at least as much as a Poisson draw; rounded logarithms vary far less.
    counted = whole == 1 and np.median(np.nanvar(part, axis=1) - np.nanmean(part, axis=1) / 2) > 0
    if top <= USUAL_LOG or (top <= LARGEST_LOG and np.median(nonzero) > top / 3 and not counted):
        if whole == 1:
            return Detection("as_is", "small whole numbers, such as scores or codes", False)
        logged = (peaks.max() <= LARGEST_LOG or many) and whole < 0.5 + np.mean(part == 0) / 2
        return Detection("as_is", "small values, like logarithms or Ct values", bool(logged))

    found = large_values(part, nonzero, features)
    # Expression differs between samples by factors; an age or a blood pressure does not.
    spread = np.median(np.nanstd(np.log1p(np.abs(part)), axis=1))
    if many or found.scale == "as_is" or (features >= 10 and spread > 0.3):
        return found
    mixed = 0 < (part % 1 > 0).any(axis=1).mean() < 1
    if (mixed and features < FEW_FEATURES) or (np.quantile(peaks, 0.25) <= USUAL_LOG and whole < 1):
        return Detection("as_is", "a short table of features in different units", False)
    if features < FEW_FEATURES:
        return Detection(found.scale, "a few features, of any kind of measurement", settled=False)
    return found


def large_values(part: np.ndarray, nonzero: np.ndarray, features: int) -> Detection:
    """Counts or intensities."""
    present = part[~np.isnan(part)]
    negative, zero, gaps = np.mean(present < 0), np.mean(present == 0), np.isnan(part).mean()
    if negative > 0.02:
        if np.median(present) > 0 and np.quantile(present, 0.99) > 3 * USUAL_LOG:
            return Detection("linear", "large values, some below zero, like intensities")
        return Detection("as_is", "values on both sides of zero", False)
    whole, lowest = np.mean(nonzero % 1 == 0), present.min()
    low, typical = np.quantile(nonzero, [0.01, 0.5])
    # Counts run down through 3, 2 and 1 to zero. An intensity is either large or absent.
    if typical > 1e5 or (zero + gaps > 0.005 and low >= (200 if whole == 1 else 20)):
        return Detection("linear", "large values and no small ones, like intensities")
    if whole == 1:
        if lowest > 1 and np.mean(present == lowest) > 0.05:
            return Detection("linear", f"whole numbers floored at {lowest:g}")
        if low >= 1000 or (lowest > 0 and gaps > 0.05) or (lowest >= 20 and features >= 1000):
            return Detection("linear", "whole numbers, like counts or intensities", settled=False)
        return Detection("counts", "whole numbers")
    totals = np.nansum(part, axis=0)
    if np.all(np.abs(totals / 1e6 - 1) < 0.01):
        return Detection("linear", "each sample adds up to a million, like TPM or CPM")
    # Estimated counts are seldom a small part of one read, whereas FPKM and TPM often are.
    tiny, deep = np.mean(nonzero < 0.5), np.median(totals) > 3e6
    if not negative and gaps < 0.01 and tiny <= 0.08:
        # Reads that map to one gene only leave many estimates whole; rounding leaves a tenth.
        if whole > 0.2 or (zero > 0.001 and (tiny < 0.03 or deep)):
            return Detection("counts", "fractional counts, as Salmon, RSEM and tximport give")
        if deep and low < 20 and totals.max() > 2.5 * totals.min():
            return Detection("counts", "fractional counts or raw intensities", settled=False)
    return Detection("linear", "large fractional values, like FPKM or intensities")
