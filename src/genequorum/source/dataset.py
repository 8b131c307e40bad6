"""What every source returns."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

UNDETECTED = -np.inf
"""What a cell such as `ND` holds while a file is being read. No Dataset's values hold it."""


@dataclass
class Dataset:
    values: pd.DataFrame
    """Genes x samples, numeric, NaN where missing. Both axes hold unique text ids."""
    samples: pd.DataFrame
    """Indexed by sample id. Every cell is text; a blank is the empty string."""
    genes: pd.DataFrame
    """Indexed like `values`. Text columns `symbol` and `gene_type`, blank where unknown."""
    dropped: dict[str, str] = field(default_factory=dict)
    """Samples that the source left out, each with its reason."""
    notes: list[str] = field(default_factory=list)
    """Sentences that the user should read."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """Releases, checksums and the like, fit for JSON."""
    undetected: pd.DataFrame | None = None
    """Like `values`: which missing values were measured and not detected. None if none was."""

    @classmethod
    def from_file(
        cls, values: pd.DataFrame, samples: pd.DataFrame, genes: pd.DataFrame | None, **rest: Any
    ) -> Self:
        """`values` may hold UNDETECTED, and `genes` may lack columns or have further rows."""
        genes = pd.DataFrame() if genes is None else genes[~genes.index.duplicated()]
        genes = genes.reindex(values.index, columns=["symbol", "gene_type"], fill_value="")
        if (undetected := values == UNDETECTED).any(axis=None):
            return cls(values.mask(undetected), samples, genes, undetected=undetected, **rest)
        return cls(values, samples, genes, **rest)

    def of_samples(self, names: list[str], samples: pd.DataFrame) -> Self:
        """The samples called `names`, now known by the rows of `samples`."""

        def chosen(table: pd.DataFrame) -> pd.DataFrame:
            cells, positions = table.to_numpy(), table.columns.get_indexer_for(names)
            # A large cohort has no room for needless copies.
            cells = cells if names == list(table.columns) else cells.take(positions, axis=1)
            return pd.DataFrame(cells, table.index, samples.index, copy=False)

        values = chosen(self.values)
        undetected = None if self.undetected is None else chosen(self.undetected)
        return replace(self, values=values, samples=samples, undetected=undetected)
