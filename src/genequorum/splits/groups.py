"""Samples that must share a fold: one patient's, identical ones, and look-alikes."""

import numpy as np

from genequorum.copies import identical
from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.look_alikes import (
    close_neighbours,
    components,
    dissolve,
    profiles,
    tight_clusters,
)


def merge_groups(*groupings: np.ndarray) -> np.ndarray:
    """The finest grouping that splits none of the given groups."""
    size = len(groupings[0])
    leaders = []
    for grouping in groupings:
        _, first, member = np.unique(grouping, return_index=True, return_inverse=True)
        leaders.append(first[member])
    return components(size, np.tile(np.arange(size), len(leaders)), np.concatenate(leaders))


def groups_in_cohorts(
    values: np.ndarray,
    patients: np.ndarray,
    classes: np.ndarray,
    cohorts: np.ndarray,
    declared: np.ndarray,
) -> np.ndarray:
    """`find_groups` in each cohort by itself, because a whole cohort looks alike beside another."""
    groups = np.zeros(len(patients), np.int64)
    for own in cohort_masks(cohorts):
        block = values if own.all() else values[:, own]
        found = find_groups(block, patients[own], classes[own], bool(declared[own][0]))
        groups[own] = np.flatnonzero(own)[found]
    return np.unique(groups, return_inverse=True)[1]


def find_groups(
    values: np.ndarray, patients: np.ndarray, classes: np.ndarray, declared: bool
) -> np.ndarray:
    """A group number for each column of `values` (genes x samples).

    Where the user has `declared` the patients, a large cluster is taken for biology.
    """
    scaled = profiles(values)
    alike = components(len(classes), *close_neighbours(scaled))
    for name in np.unique(classes):
        # A cluster that holds most of a class needs the stronger evidence of `tight_clusters`.
        members = np.bincount(alike[classes == name], minlength=len(alike))
        alike = dissolve(alike, 2 * members[alike] > members.sum())
    groups = merge_groups(patients, identical(values), alike)
    return groups if declared else merge_groups(groups, tight_clusters(scaled, groups, classes))
