"""Keeping sequencing depth out of the values.

Log-CPM removes depth from well-measured genes only. A gene with a few reads is zero in a shallow
library and a small number in a deep one, and a classifier can read depth from that. Dropping reads
at random makes a deep library what a shallow run of the same sample would have been.
"""

import hashlib
from statistics import NormalDist

import numpy as np

from genequorum.cohort.exclusions import FAILED
from genequorum.seeds import stream

ORDINARY_SPREAD = 0.65
"""The largest standard deviation of log size that is ordinary: quartiles 2.4-fold apart."""
ORDINARY_RATIO = 4.5
"""The largest ordinary ratio between any group of libraries and the rest."""


def usable_sizes(sizes: np.ndarray) -> tuple[np.ndarray, int]:
    """Sorted sizes, and how many libraries make a group rather than a few outliers."""
    usable = np.sort(sizes[sizes >= np.median(sizes) / FAILED])
    return usable, min(max(3, len(usable) // 100), (len(usable) + 1) // 2)


def is_uneven(sizes: np.ndarray) -> bool:
    """Whether some cut leaves a shallow and a deep group whose medians are unusually far apart."""
    usable, group = usable_sizes(sizes)
    n = len(usable)
    quantile = NormalDist(sigma=ORDINARY_SPREAD).inv_cdf
    for cut in range(group, n - group + 1):
        ordinary = np.exp(quantile((cut + n) / (2 * n)) - quantile(cut / (2 * n)))
        if usable[(cut + n - 1) // 2] / usable[cut // 2] > min(ordinary, ORDINARY_RATIO):
            return True
    return False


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
