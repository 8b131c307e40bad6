"""Filter a cohort's genes and put its values on a common scale."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genequorum.artifacts import FilePath, atomic, write_json, write_parquet
from genequorum.blocks import by_rows, row_blocks
from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.normalise import filters
from genequorum.normalise.depth import is_uneven, shallow_depth, thin
from genequorum.normalise.edger import edger_engine
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.normalise.scale import choose_scale
from genequorum.normalise.tmm import builtin_engine
from genequorum.ranks import quantiles
from genequorum.study.data import NormaliseSettings

QUARTILES = np.array([0.25, 0.5, 0.75])
ENGINES = {"builtin": builtin_engine, "edger": edger_engine}


@dataclass
class Normalised:
    matrix: np.ndarray
    """Genes x samples, float32, in the cohort's sample order. NaN where missing."""
    genes: pd.DataFrame
    """`gene symbol gene_type`, a row for each row of the matrix."""
    samples: pd.DataFrame
    """Indexed by sample id: `library_size factor q1 median q3`."""
    summary: dict[str, Any]
    frozen: FrozenNormalisation

    def save(self, folder: FilePath) -> None:
        folder = Path(folder)
        with atomic(folder / "matrix.npy") as scratch:
            np.save(scratch, self.matrix)
        write_parquet(folder / "genes.parquet", self.genes)
        write_parquet(folder / "samples.parquet", self.samples)
        write_json(folder / "normalisation.json", self.summary)
        write_json(folder / "frozen.json", self.frozen.to_dict())


def normalise(cohort: Cohort, settings: NormaliseSettings) -> Normalised:
    found = choose_scale(cohort, settings)
    notes: list[str] = []
    versions = {"numpy": version("numpy")}
    coding = np.ones(len(cohort.genes), bool)
    if settings.protein_coding:
        coding = filters.coding_genes(cohort.genes, notes)
    samples = pd.DataFrame({"library_size": np.nan, "factor": np.nan}, index=cohort.samples.index)
    needed = filters.samples_needed(len(samples), settings.min_samples)
    if found.scale == "counts":
        matrix, frozen = normalise_counts(cohort, coding, settings, samples, notes, versions)
    else:
        seen = (~np.isnan(cohort.values)).sum(axis=1) >= needed
        if rare := (coding & ~seen).sum():
            notes.append(f"Left out {rare:,} features with a value in fewer than {needed} samples.")
        kept = coding & seen & filters.varying_genes(cohort.values, needed)
        frozen = FrozenNormalisation(found.scale, list(cohort.genes.index[kept]))
        if found.scale == "linear" and len(
            negative := cohort.values[(cohort.values < 0) & kept[:, None]]
        ):
            # Values below zero show the size of the noise, which a logarithm would blow up.
            frozen.offset = max(1.0, float(-np.median(negative)))
        matrix = by_rows(
            lambda own: frozen.apply(own).astype(np.float32), cohort.values, np.flatnonzero(kept)
        )

    varying = filters.varying_genes(matrix, needed)
    if not varying.any():
        raise InputError(
            f"No gene in {cohort.origin} has a value in {needed} samples and differs between them. "
            "Check the file, or lower `min_samples` under `normalise`."
        )
    matrix = matrix if varying.all() else matrix[varying]
    if gaps := int(np.isnan(matrix).sum()):
        notes.append(f"{gaps:,} missing values are filled in from each training fold.")
    kept_ids = np.array(frozen.genes, object)[varying]
    if found.scale != "counts":
        frozen.genes = list(kept_ids)
    samples[["q1", "median", "q3"]] = [
        quantiles(sample, QUARTILES)
        for rows in row_blocks(*matrix.T.shape)
        for sample in matrix.T[rows].copy()
    ]
    genes = cohort.genes.loc[kept_ids]
    genes = genes.reindex(columns=["symbol", "gene_type"], fill_value="")
    genes = genes.rename_axis("gene").reset_index()
    genes["symbol"] = genes["symbol"].where(genes["symbol"] != "", genes["gene"])
    summary = {
        "scale": found.scale,
        "scale_reason": found.reason,
        "logged": found.logged,
        "engine": settings.engine if found.scale == "counts" else None,
        "offset": frozen.added,
        "library_size": frozen.mean_size if found.scale == "counts" else None,
        "thinned_to": frozen.depth,
        "genes_in": len(cohort.genes),
        "genes_coding": int(coding.sum()),
        "genes_kept": len(genes),
        "versions": versions,
        "notes": notes,
    }
    return Normalised(matrix, genes, samples, summary, frozen)


def normalise_counts(
    cohort: Cohort,
    coding: np.ndarray,
    settings: NormaliseSettings,
    samples: pd.DataFrame,
    notes: list[str],
    versions: dict[str, str],
) -> tuple[np.ndarray, FrozenNormalisation]:
    """Log-CPM of the expressed genes. Fills in `samples`, `notes` and `versions`."""
    sizes = library_sizes(cohort, coding)
    equalise = settings.depth == "equalise" or (settings.depth == "auto" and is_uneven(sizes))
    typical = shallow_depth(sizes) if equalise else float(np.median(sizes))
    needed = filters.samples_needed(len(sizes), settings.min_samples)
    kept = coding & filters.varying_genes(cohort.values, needed)
    kept &= filters.expressed_genes(cohort.values, sizes, typical, needed)
    if kept.sum() < 2:
        raise InputError(
            f"Fewer than two genes in {cohort.origin} have {filters.MIN_COUNT} reads in {needed} "
            "samples. If these are not counts, set `scale` under `normalise`."
        )
    samples["library_size"] = sizes = library_sizes(cohort, kept)
    # Column order, because the work is done sample by sample.
    counts = np.empty((kept.sum(), len(sizes)), cohort.values.dtype, order="F")
    by_rows(np.asarray, cohort.values, np.flatnonzero(kept), into=counts)
    depth = shallow_depth(sizes) if equalise else None
    if depth:
        for sample in counts.T:
            sample[:] = thin(sample.astype(float), depth)
        notes.append(
            f"Library sizes run from {sizes.min():,.0f} to {sizes.max():,.0f} reads. So that depth "
            f"cannot pass for biology, deeper libraries were thinned at random to {depth:,.0f}."
        )
    missing = np.nonzero(np.isnan(counts).T)[::-1]
    counts[missing] = 0
    values, factors, used = ENGINES[settings.engine](counts, np.float32)
    values[missing] = np.nan
    samples["factor"] = factors
    versions |= used
    genes = list(cohort.genes.index[kept])
    return values, FrozenNormalisation.from_counts(genes, counts, factors, depth)


def library_sizes(cohort: Cohort, genes: np.ndarray) -> np.ndarray:
    sizes = sum(
        np.nansum(cohort.values[own][genes[own]], axis=0, dtype=float)
        for own in row_blocks(*cohort.values.shape)
    )
    if not np.all(sizes):
        raise InputError(
            f"In {cohort.origin}, {listed(cohort.samples.index[sizes == 0])} has no reads in any "
            "expressed protein-coding gene. Remove it from the sample table."
        )
    return np.asarray(sizes)
