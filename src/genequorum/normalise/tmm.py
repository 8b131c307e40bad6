"""TMM (Robinson and Oshlack 2010) and log-CPM, computed as edgeR does by default."""

import math

import numpy as np

TRIM_RATIO = 0.3
TRIM_ABUNDANCE = 0.05
PRIOR_COUNT = 2.0


# Trimming turns on ties between ratios, so the last bit counts. `total` and `log2` round as R does;
# NumPy's own sum and logarithm do not, and its logarithm also varies with the processor.


def total(counts: np.ndarray) -> float:
    return float(np.nancumsum(counts, dtype=np.longdouble)[-1])


def log2(values: np.ndarray) -> np.ndarray:
    return np.fromiter(map(math.log2, values.data), float, len(values))


def untrimmed(values: np.ndarray, share: float) -> np.ndarray:
    """A mask of the values whose average rank lies outside the `share` at either end."""
    low = int(len(values) * share) + 1
    high = len(values) + 1 - low
    # Only ties at the two cuts need a rank, which saves a sort.
    lowest, highest = np.partition(values, [low - 1, high - 1])[[low - 1, high - 1]]
    kept = (values > lowest) & (values < highest)
    for cut in {lowest, highest}:
        tied = values == cut
        rank = np.count_nonzero(values < cut) + (np.count_nonzero(tied) + 1) / 2
        if low <= rank <= high:
            kept |= tied
    return kept


def raw_factor(counts: np.ndarray, reference: np.ndarray) -> float:
    """One sample's factor against a reference. Genes that are NaN in the sample are skipped."""
    size, reference_size = total(counts), total(reference)
    both = (counts > 0) & (reference > 0)
    if not both.any():
        return 1.0
    counts, reference = counts[both], reference[both]
    share, reference_share = counts / size, reference / reference_size
    ratio = log2(share / reference_share)
    if np.abs(ratio).max() < 1e-6:
        return 1.0
    abundance = (log2(share) + log2(reference_share)) / 2
    variance = (size - counts) / size / counts
    variance += (reference_size - reference) / reference_size / reference
    kept = untrimmed(ratio, TRIM_RATIO) & untrimmed(abundance, TRIM_ABUNDANCE) & (variance > 0)
    if not kept.any():
        return 1.0
    return float(2 ** np.average(ratio[kept], weights=1 / variance[kept]))


def tmm_factors(counts: np.ndarray) -> np.ndarray:
    """A factor for each column of genes x samples; their geometric mean is 1."""
    seen = counts.any(axis=1)
    quartiles = np.array([np.quantile(sample[seen], 0.75) / total(sample) for sample in counts.T])
    if np.median(quartiles) < 1e-20:
        chosen = np.argmax([np.sqrt(sample).sum() for sample in counts.T])
    else:
        chosen = np.argmin(np.abs(quartiles - quartiles.mean()))
    factors = np.array([raw_factor(sample, counts[:, chosen]) for sample in counts.T])
    return factors / np.exp(np.log(factors).mean())


def log_cpm(counts: np.ndarray, sizes: np.ndarray, mean_size: float) -> np.ndarray:
    """Log2 counts per million, for library sizes that include the TMM factor."""
    prior = PRIOR_COUNT * sizes / mean_size
    values = counts + prior
    values *= 1e6 / (sizes + 2 * prior)
    return np.log2(values, out=values)


def builtin_engine(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[str, str]]:
    """Log-CPM, TMM factors and the versions of what computed them."""
    factors = tmm_factors(counts)
    sizes = counts.sum(axis=0) * factors
    return log_cpm(counts, sizes, sizes.mean()), factors, {}
