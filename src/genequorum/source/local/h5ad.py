"""AnnData files, which hold samples x genes with both tables of annotation."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import plain_column, tidy
from genequorum.source.dataset import Dataset
from genequorum.source.local.gene_ids import one_row_per_gene
from genequorum.source.local.grid import check_size
from genequorum.source.local.sample_ids import refuse_repeated_samples


def read_h5ad(path: Path) -> Dataset:
    import anndata  # Slow to import, and seldom needed.

    try:
        with warnings.catch_warnings(action="ignore"):
            content = anndata.read_h5ad(path)
    except Exception as error:  # h5py and anndata raise many kinds for a foreign file.
        raise InputError(f"{path} cannot be read as h5ad ({error}). Write it again.") from None
    check_size(path, *content.shape)
    notes = []
    matrix = content.layers.get("counts", content.X)
    if "counts" in content.layers:
        notes.append(f"Values come from the layer 'counts' of {path.name}.")
    if matrix is None:
        raise InputError(f"{path} has neither X nor a layer called 'counts'. Store values in X.")
    dense = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)
    if np.isinf(dense).any():
        raise InputError(f"{path} holds infinite values. Replace them with numbers or NaN.")
    samples, var = as_text(content.obs), as_text(content.var)
    refuse_repeated_samples(list(samples.index), path)
    values = one_row_per_gene(pd.DataFrame(dense.T, var.index, samples.index), notes)
    var = var[~var.index.duplicated()].loc[values.index]
    genes = pd.DataFrame(index=var.index)
    for role in ("symbol", "gene_type"):
        column = plain_column(var.columns, role)
        genes[role] = var[column] if column else ""
    return Dataset(values, samples, genes, notes=notes)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    text = table.astype(object).map(lambda cell: "" if pd.isna(cell) else tidy(str(cell)))
    return text.rename(index=lambda name: tidy(str(name)), columns=str).rename_axis(None)
