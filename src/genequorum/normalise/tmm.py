"""TMM (Robinson and Oshlack 2010) and log-CPM, computed as edgeR does by default."""

import math
from collections.abc import Callable

import numpy as np

from genequorum.blocks import by_rows
from genequorum.ranks import quantiles

TRIM_RATIO = 0.3
TRIM_ABUNDANCE = 0.05
PRIOR_COUNT = 2.0
NEAR = 1e-10  # far more than a fast logarithm is out by


# Trimming turns on ties between ratios, so the last bit counts. `total` and `log2` round as R does;
# NumPy's own sum and logarithm do not, and its logarithm also varies with the processor.


def total(counts: np.ndarray) -> float:
    if np.array_equal(counts, np.rint(counts)):  # Whole numbers add up exactly in any order.
        return float(counts.sum())
    return float(np.nancumsum(counts, dtype=np.longdouble)[-1])


def log2(values: np.ndarray) -> np.ndarray:
    return np.fromiter(map(math.log2, values.tolist()), float, len(values))


def untrimmed(
    values: np.ndarray, share: float, exact: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """A mask of the values whose average rank lies outside the `share` at either end.

    Only those next to the two cuts need a rank, and so their `exact` values.
    """
    low = int(len(values) * share) + 1
    high = len(values) + 1 - low
    lowest, highest = np.sort(values)[[low - 1, high - 1]]
    kept = (values > lowest) & (values < highest)
    for cut in {lowest, highest}:
        below = values < cut - NEAR
        near = np.flatnonzero(~below & (values <= cut + NEAR))
        own = exact(near)
        ordered = np.sort(own)
        ranks = (ordered.searchsorted(own) + ordered.searchsorted(own, "right") + 1) / 2
        ranks += np.count_nonzero(below)
        kept[near] = (low <= ranks) & (ranks <= high)
    return kept


def raw_factor(counts: np.ndarray, reference: np.ndarray) -> float:
    """One sample's factor against a reference. Genes that are NaN in the sample are skipped."""
    counts, reference = counts.astype(float), reference.astype(float)
    size, reference_size = total(counts), total(reference)
    both = (counts > 0) & (reference > 0)
    if not both.any():
        return 1.0
    counts, reference = counts[both], reference[both]
    share, reference_share = counts / size, reference / reference_size
    fold = share / reference_share
    ratio, abundance = np.log2(fold), np.log2(share * reference_share)
    if np.abs(ratio).max() < 1e-6:
        return 1.0
    variance = (size - counts) / size / counts
    variance += (reference_size - reference) / reference_size / reference
    kept = untrimmed(ratio, TRIM_RATIO, lambda at: log2(fold[at])) & (variance > 0)
    kept &= untrimmed(
        abundance, TRIM_ABUNDANCE, lambda at: log2(share[at]) + log2(reference_share[at])
    )
    if not kept.any():
        return 1.0
    weights = np.divide(1, variance, out=np.zeros(len(kept)), where=kept)
    return float(2 ** ((ratio * weights).sum() / weights.sum()))


def tmm_factors(counts: np.ndarray) -> np.ndarray:
    """A factor for each column of genes x samples; their geometric mean is 1."""
    seen = counts.any(axis=1)
    quartiles = np.array(
        [quantiles(own[seen], 0.75) / total(own.astype(float)) for own in counts.T]
    )
    if np.median(quartiles) < 1e-20:
        chosen = np.argmax([np.sqrt(sample, dtype=float).sum() for sample in counts.T])
    else:
        chosen = np.argmin(np.abs(quartiles - quartiles.mean()))
    factors = np.array([raw_factor(sample, counts[:, chosen]) for sample in counts.T])
    return factors / np.exp(np.log(factors).mean())


def log_cpm(counts: np.ndarray, sizes: np.ndarray, mean_size: float) -> np.ndarray:
    """Log2 counts per million, for library sizes that include the TMM factor."""
    prior = PRIOR_COUNT * sizes / mean_size
    values = np.add(counts, prior, dtype=float)
    values *= 1e6 / (sizes + 2 * prior)
    return np.log2(values, out=values)


def builtin_engine(
    counts: np.ndarray, dtype: type = float
) -> tuple[np.ndarray, np.ndarray, dict[str, str]]:
    """Log-CPM, TMM factors and the versions of what computed them."""
    factors = tmm_factors(counts)
    sizes = counts.sum(axis=0, dtype=float) * factors
    values = by_rows(lambda own: log_cpm(own, sizes, sizes.mean()).astype(dtype), counts)
    return values, factors, {}
