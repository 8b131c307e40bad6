"""What every source returns."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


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
