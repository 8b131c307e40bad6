"""Samples that are so alike that they are probably one patient's."""

from collections.abc import Iterator

import numpy as np

from genequorum.splits.missing import with_medians
from genequorum.splits.scaling import standardised, unit_rows

PROFILE_GENES = 5000
MANY_GENES = 200  # with fewer, unrelated samples resemble each other by chance
FEWEST_GENES = 30
MOST_NEIGHBOURS = 9
REFERENCE_NEIGHBOURS = 5
SMALLEST_GAP = 0.15  # in correlation
LARGEST_CLUSTER = 200
# A cluster's squared distances, as a share of those between unrelated samples.
TIGHT, TIGHT_IN_FEW_GENES, TIGHT_FOR_A_CLASS = 0.72, 0.3, 0.1
FEWEST_OTHERS = 5


def profiles(values: np.ndarray) -> np.ndarray:
    """Standardised genes, thinned evenly if there are many, for comparing whole samples."""
    return standardised(with_medians(np.asarray(values[:: -(-len(values) // PROFILE_GENES)])))


def components(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph  # slow to import, and few jobs need it

    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def dissolve(clusters: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Each of these samples becomes a cluster by itself."""
    own = len(clusters) + np.arange(len(clusters))
    return np.unique(np.where(samples, own, clusters), return_inverse=True)[1]


def mutual(nearest: np.ndarray, linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    one, rank = np.nonzero(linked)
    other = nearest[one, rank]
    both = np.isin(one * len(nearest) + other, other * len(nearest) + one)
    return one[both], other[both]


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + 1000) for start in range(0, size, 1000))


def neighbours(points: np.ndarray, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest rows outside its own group, and its squared distances to them."""
    lengths, nearest, distances = (points**2).sum(axis=1), [], []
    for rows in blocks(len(points)):
        block = np.maximum(lengths[rows, None] + lengths - 2 * points[rows] @ points.T, 0)
        block[groups[rows, None] == groups] = np.inf
        some = np.argpartition(block, min(count, len(points)) - 1, axis=1)[:, :count]
        nearest.append(np.take_along_axis(some, np.take_along_axis(block, some, 1).argsort(), 1))
        distances.append(np.take_along_axis(block, nearest[-1], axis=1))
    return np.vstack(nearest), np.vstack(distances)


def close_neighbours(scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs among a few samples whose correlation stands clear of all their other neighbours."""
    genes, size = scaled.shape
    most = min(MOST_NEIGHBOURS, size // 3 - 1, size - REFERENCE_NEIGHBOURS - 2)
    if genes < MANY_GENES or most < 1:
        return np.zeros(0, int), np.zeros(0, int)
    count = most + REFERENCE_NEIGHBOURS + 1
    nearest, distances = neighbours(unit_rows(scaled.T), np.arange(size), count)
    ranked = 1 - distances / 2
    gap = ranked[:, :most] - ranked[:, 1 : most + 1]
    spread = ranked[:, 1 : most + 1] - ranked[:, REFERENCE_NEIGHBOURS + 1 :]
    clear = gap > np.maximum(SMALLEST_GAP, 2 * spread)
    return mutual(nearest, np.logical_or.accumulate(clear[:, ::-1], axis=1)[:, ::-1])


def tight_clusters(scaled: np.ndarray, groups: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Clusters of any size whose samples lie far closer together than unrelated samples do.

    A class, a subtype or a batch can stand apart too, but it is as loose inside as the rest.
    """
    genes, size = scaled.shape
    if genes < FEWEST_GENES:
        return np.arange(size)
    tight = TIGHT if genes >= MANY_GENES else TIGHT_IN_FEW_GENES
    nearest, distances = neighbours(scaled.T, groups, LARGEST_CLUSTER + 1)
    gap = (distances[:, :-1] < tight**0.5 * distances[:, 1:]) & np.isfinite(distances[:, 1:])
    before_first_gap = np.arange(gap.shape[1]) < (gap.argmax(axis=1) + gap.any(axis=1))[:, None]
    clusters = components(size, *mutual(nearest, before_first_gap))
    sizes, outward = np.bincount(clusters), neighbours(scaled.T, clusters, 1)[1][:, 0]
    # Among few clusters, the distance between them is that between classes or batches.
    unrelated = outward if len(sizes) > FEWEST_OTHERS else distances[:, 0]
    loose = np.full(size, len(sizes) == 1)
    for members in (clusters == own for own in np.flatnonzero((sizes > 1) & (sizes < size))):
        inner = 2 * scaled[:, members].var(axis=1, ddof=1).sum()  # the mean over its pairs
        is_class = not np.isin(classes[members], classes[~members]).all()
        bar = min(np.median(outward[members]), np.quantile(unrelated[~members], 0.25))
        loose[members] = inner >= bar * (TIGHT_FOR_A_CLASS if is_class else tight)
    return dissolve(clusters, loose)
