"""Keeping sequencing depth out of the values.

Log-CPM removes depth from well-measured genes only. A gene with a few reads is zero in a shallow
library and a small number in a deep one, and a classifier can read depth from that. Dropping reads
at random makes a deep library what a shallow run of the same sample would have been.
"""

import hashlib

import numpy as np

from genequorum.seeds import stream

UNEVEN = 4
"""Libraries are uneven if some cut leaves two groups whose medians are this far apart..."""
UNEVEN_WITH_GAP = 2
"""...or this far, if the cut explains `GAP` of the variance of log size (0.64 for a bell curve)."""
GAP = 0.85
FAILED = 30
"""A library this much smaller than the median does not set the depth for the rest."""


def usable_sizes(sizes: np.ndarray) -> tuple[np.ndarray, int]:
    """Sorted sizes, and how many libraries make a group rather than a few outliers."""
    usable = np.sort(sizes[sizes >= np.median(sizes) / FAILED])
    return usable, min(max(3, len(usable) // 100), (len(usable) + 1) // 2)


def is_uneven(sizes: np.ndarray) -> bool:
    usable, group = usable_sizes(sizes)
    logs, n = np.log(usable), len(usable)
    cuts = np.arange(group, n - group + 1)
    ratios = usable[(cuts + n - 1) // 2] / usable[cuts // 2]
    below = np.cumsum(logs - logs.mean())[cuts - 1]
    has_gap = below**2 / (cuts * (n - cuts)) > GAP * logs.var()
    return bool((ratios > np.where(has_gap, UNEVEN_WITH_GAP, UNEVEN)).any())


def shallow_depth(sizes: np.ndarray) -> float:
    usable, group = usable_sizes(sizes)
    return float(usable[group - 1])


def thin(counts: np.ndarray, depth: float) -> np.ndarray:
    """Keep about `depth` of one sample's reads. The draw is seeded by the counts themselves."""
    present = np.nan_to_num(counts) + 0.0
    total = present.sum()
    if total <= depth:
        return counts
    random = stream(0, "thin", hashlib.sha256(present.astype("<f4").tobytes()).hexdigest())
    whole = np.floor(present)
    kept = random.binomial(whole.astype(np.int64), depth / total)
    kept += random.random(len(whole)) < (present - whole) * depth / total
    return np.where(np.isnan(counts), np.nan, kept)
