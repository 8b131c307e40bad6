"""Patients who are in two cohorts."""

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.copies import identical
from genequorum.names import ACCESSION, name_key
from genequorum.source.barcodes import barcodes_of
from genequorum.source.gene_ids import locate_genes
from genequorum.source.scale import MANY_FEATURES, detect_scale

MOSTLY = 0.8
COMPARED_GENES = 2000
SAME_PROFILE, CLEAR_GAP = 0.7, 0.25  # a correlation, and its lead over the next best


def public_ids(cohort: Cohort) -> pd.Series:
    patients = cohort.samples["patient"]
    barcodes = barcodes_of(cohort.samples.assign(barcode=patients))["patient"]
    found = (cohort.samples.index + " " + patients).str.upper().str.findall(ACCESSION)
    return found + barcodes.map(str.split)


def deviations(values: np.ndarray) -> np.ndarray:
    """How each sample departs from its own cohort, as columns of unit length."""
    if detect_scale(values).scale != "as_is":
        values = np.log2(np.maximum(values, 0) + 1)
    table = pd.DataFrame(values.T)
    centred = (table - table.median()).fillna(0).to_numpy().T
    centred = centred - centred.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)


def same_profiles(new: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Columns of `new` that are a column of `known`, as it is or processed in another way."""
    copies = np.isin(identical(new), identical(known))
    if len(new) < MANY_FEATURES or min(new.shape[1], known.shape[1]) < 5:
        return copies
    alike = deviations(new).T @ deviations(known)
    second, best = np.partition(alike, -2, axis=1)[:, -2:].T
    rival = np.partition(alike, -2, axis=0)[-2][alike.argmax(axis=1)]
    return copies | ((best > SAME_PROFILE) & (best > np.maximum(second, rival) + CLEAR_GAP))


def shared_patients(*tables: pd.DataFrame) -> pd.Index:
    """The ids in both tables, unless two studies seem to have chosen them independently."""
    first, second = (
        own["class"].map(name_key).groupby(own["patient"].map(name_key)).min() for own in tables
    )
    common = first.index.intersection(second.index)
    # Two studies that each count from 1 share nearly all their ids, and none of their patients.
    numbers = np.unique(common.str.extract(r"(\d{1,15})\D*$")[0].dropna().astype(int))
    counted = len(numbers) < 2 or np.median(np.diff(numbers)) <= 1
    if counted and len(common) >= MOSTLY * min(len(first), len(second)):
        return common[:0]
    declared = all((own["patient"] != own.index).mean() > 0.5 for own in tables)
    agreeing = (first[common] == second[common]).mean() >= MOSTLY
    return common[(declared | agreeing) & ((declared & agreeing) | ~common.str.isdigit())]


def seen_before(new: Cohort, known: Cohort) -> np.ndarray:
    """The samples of `new` whose patient is in `known`, by an id or by a sample's values."""
    ids = set(public_ids(known).explode().dropna())
    seen = public_ids(new).map(lambda own: not ids.isdisjoint(own)).to_numpy(bool)
    ours = new.samples["patient"].map(name_key)
    seen = seen | ours.isin(shared_patients(new.samples, known.samples)).to_numpy()
    genes, others = known.genes, new.genes
    rows = locate_genes(genes.index, genes["symbol"], others.index, others["symbol"])
    if len(found := np.flatnonzero(rows >= 0)):
        found = found[:: -(-len(found) // COMPARED_GENES)]
        seen = seen | same_profiles(new.values[rows[found]], known.values[found])
    return ours.isin(ours[seen]).to_numpy()
