"""Samples that must share a fold: one patient's, identical ones, and look-alikes."""

import hashlib

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from genequorum.splits.training import Scaling, impute, unit_rows

FEWEST_GENES = 200  # with fewer, unrelated samples resemble each other by chance
PROFILE_GENES = 5000
MOST_LOOK_ALIKES = 9
REFERENCE_NEIGHBOURS = 5
SMALLEST_GAP = 0.15  # in correlation


def components(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def merge_groups(*groupings: np.ndarray) -> np.ndarray:
    """The finest grouping that splits none of the given groups."""
    size = len(groupings[0])
    leaders = []
    for grouping in groupings:
        _, first, member = np.unique(grouping, return_index=True, return_inverse=True)
        leaders.append(first[member])
    return components(size, np.tile(np.arange(size), len(leaders)), np.concatenate(leaders))


def identical(values: np.ndarray) -> np.ndarray:
    # Adding zero turns -0.0 into 0.0.
    return np.array([hashlib.sha256((column + 0.0).tobytes()).hexdigest() for column in values.T])


def profiles(values: np.ndarray) -> np.ndarray:
    """Standardised genes, thinned evenly if there are many, for comparing whole samples."""
    thinned = np.asarray(values[:: -(-len(values) // PROFILE_GENES)])
    filled, _ = impute(thinned, thinned[:, :0], "median")
    return Scaling.fit(filled).apply(filled)


def look_alikes(values: np.ndarray) -> np.ndarray:
    """Group samples whose mutual correlation stands clear of all their other neighbours."""
    genes, size = values.shape
    most = min(MOST_LOOK_ALIKES, size // 3 - 1, size - REFERENCE_NEIGHBOURS - 2)
    if genes < FEWEST_GENES or most < 1:
        return np.arange(size)
    unit = unit_rows(profiles(values).T)

    first, second = [], []
    for start in range(0, size, 1000):
        block = unit[start : start + 1000] @ unit.T
        np.fill_diagonal(block[:, start:], -np.inf)
        nearest = np.argsort(-block, axis=1)[:, : most + REFERENCE_NEIGHBOURS + 1]
        ranked = np.take_along_axis(block, nearest, axis=1)
        gap = ranked[:, :most] - ranked[:, 1 : most + 1]
        spread = ranked[:, 1 : most + 1] - ranked[:, REFERENCE_NEIGHBOURS + 1 :]
        clear = gap > np.maximum(SMALLEST_GAP, 2 * spread)
        above_last_gap = np.logical_or.accumulate(clear[:, ::-1], axis=1)[:, ::-1]
        rows, ranks = np.nonzero(above_last_gap)
        first.append(rows + start)
        second.append(nearest[rows, ranks])
    one, other = np.concatenate(first), np.concatenate(second)
    mutual = np.isin(one * size + other, other * size + one)
    return components(size, one[mutual], other[mutual])


def find_groups(values: np.ndarray, patients: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """A group number for each column of `values` (genes x samples)."""
    alike = look_alikes(values)
    for name in np.unique(classes):
        # A cluster that holds most of a class is that class, not one patient.
        members = np.bincount(alike[classes == name], minlength=len(alike))
        whole_class = 2 * members[alike] > members.sum()
        alike = np.where(whole_class, len(alike) + np.arange(len(alike)), alike)
        alike = np.unique(alike, return_inverse=True)[1]
    return merge_groups(patients, identical(values), alike)
