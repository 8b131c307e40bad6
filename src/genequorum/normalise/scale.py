"""Telling counts, unlogged values and everything else apart."""

from typing import Literal, NamedTuple

import numpy as np

Scale = Literal["counts", "linear", "as_is"]
EXAMINED = 40
"""Samples looked at, spread over the cohort."""
MANY_FEATURES = 200
LARGEST_LOG = 30
"""No log2 expression value is larger."""


class Detection(NamedTuple):
    scale: Scale
    reason: str
    logged: bool
    """Whether the values will be on a log scale once normalised, as far as can be told."""


def detect_scale(values: np.ndarray) -> Detection:
    """Judge genes x samples. Counts with a few negative cells are counts, to be refused later."""
    values = np.asarray(values)
    part = np.asarray(values[:, :: max(1, values.shape[1] // EXAMINED)], float)
    present = part[~np.isnan(part)]
    peaks = np.fmax.reduce(np.abs(part), axis=1)
    peaks = peaks[peaks > 0]
    if not peaks.size:
        return Detection("as_is", "the values are all zero or missing", False)
    nonzero = present[present != 0]
    whole = np.mean(nonzero == np.rint(nonzero))
    negative, zero = np.mean(present < 0), np.mean(present == 0)
    many = len(part) >= MANY_FEATURES
    # A short table may mix ages or lab values with codes, so there most features must be large.
    yes_or_no = ((part == 1).mean(axis=1) > 0.3) & ~(part > 1).any(axis=1)
    if not many and yes_or_no.any():
        return Detection("as_is", "a short table with yes-or-no features", False)
    if np.quantile(peaks, 0.99 if many else 0.25) <= LARGEST_LOG:
        if whole == 1:
            return Detection("as_is", "small whole numbers, such as scores or codes", False)
        logged = bool((peaks.max() <= LARGEST_LOG or many) and whole < 0.5 + zero / 2)
        return Detection("as_is", "small values, as if logged or standardised already", logged)
    if negative > 0.02:
        if np.median(present) > 0 and np.quantile(present, 0.99) > 3 * LARGEST_LOG:
            return Detection("linear", "large values, some below zero, like intensities", True)
        return Detection("as_is", "values on both sides of zero", False)
    lowest = present.min()
    if whole == 1:
        if lowest > 1 and np.mean(present == lowest) > 0.05:
            return Detection("linear", f"whole numbers floored at {lowest:g}", True)
        return Detection("counts", "whole numbers", True)
    totals = np.nansum(part, axis=0)
    if np.all(np.abs(totals / 1e6 - 1) < 0.01):
        return Detection("linear", "each sample adds up to a million, like TPM or CPM", True)
    if not negative and are_fractional_counts(nonzero, whole, zero, totals):
        return Detection("counts", "fractional counts, as Salmon, RSEM and tximport give", True)
    return Detection("linear", "large fractional values, like FPKM or intensities", True)


def are_fractional_counts(
    nonzero: np.ndarray, whole: float, zero: float, totals: np.ndarray
) -> bool:
    """Estimated counts are seldom a small part of one read, whereas FPKM and TPM often are."""
    if np.mean(nonzero < 0.5) > 0.08:
        return False
    # Reads that map to one gene only leave many estimates whole; rounding leaves a tenth.
    if whole > 0.2:
        return True
    if zero > 0.001:
        return bool(np.mean(nonzero < 0.5) < 0.03 or np.median(totals) > 3e6)
    return bool(np.median(totals) > 3e6 and totals.max() > 2.5 * totals.min())
