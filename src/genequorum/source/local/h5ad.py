"""AnnData files, which hold samples x genes with both tables of annotation."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import plain_column, tidy
from genequorum.source.dataset import Dataset
from genequorum.source.local.gene_ids import one_row_per_gene
from genequorum.source.local.grid import check_size
from genequorum.source.local.sample_ids import refuse_repeats


def read_h5ad(path: Path) -> Dataset:
    import anndata  # Slow to import, and seldom needed.

    try:
        with warnings.catch_warnings(action="ignore"):
            content = anndata.read_h5ad(path)
    except Exception as error:  # h5py and anndata raise many kinds for a foreign file.
        raise InputError(f"{path} cannot be read as h5ad ({error}). Write it again.") from None
    # Newer releases of anndata list X too, as a layer without a name.
    named = [name for name in content.layers if name and re.search("count|raw|umi", name.lower())]
    stored = {f"the layer {name!r}": content.layers[name] for name in named} | {"X": content.X}
    stored["raw.X"] = content.raw.X if content.raw else None
    places = [place for place, matrix in stored.items() if matrix is not None]
    if not places:
        raise InputError(f"{path} has neither X nor a layer called 'counts'. Store values in X.")
    place = max(places, key=lambda place: rawness(stored[place], place))
    check_size(path, *stored[place].shape)
    values = dense(stored[place])
    if np.isinf(values).any():
        raise InputError(f"{path} holds infinite values. Replace them with numbers or NaN.")
    samples, var = as_text(content.obs), as_text((content.raw if place == "raw.X" else content).var)
    refuse_repeats(list(samples.index), path)
    notes = [f"Values come from {place} of {path.name}."]
    table = one_row_per_gene(pd.DataFrame(values.T, var.index, samples.index), path, notes)
    roles = {role: plain_column(var.columns, role) for role in ("symbol", "gene_type")}
    genes = var[[]].assign(**{role: var[name] for role, name in roles.items() if name})
    return Dataset.from_file(table, samples, genes, notes=notes)


def rawness(matrix: Any, place: str) -> tuple[bool, int, bool, bool]:
    """Counts first, then all genes before chosen ones, then unscaled values before scaled."""
    some = dense(matrix[:20])
    unscaled, named = not (some < 0).any(), place == "the layer 'counts'"
    return named or (unscaled and not (some % 1 > 0).any()), matrix.shape[1], named, unscaled


def dense(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    text = table.astype(object).map(lambda cell: "" if pd.isna(cell) else tidy(str(cell)))
    return text.rename(index=lambda name: tidy(str(name)), columns=str).rename_axis(None)
