"""A comparison's covariates and signatures, from the files that earlier jobs wrote."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from genequorum.cohort.covariates import read_covariates
from genequorum.evaluate.rivals import Rivals
from genequorum.splits.candidates import find_signatures
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Baselines


def load_rivals(
    comparison: Comparison,
    matrix: np.ndarray,
    covariates: Sequence[str],
    settings: Baselines,
    files: Any,
) -> Rivals:
    found = find_signatures(settings.signatures, pd.read_parquet(files.genes))
    return Rivals(
        read_covariates(files.columns, covariates, comparison.columns) if covariates else None,
        {name: (comparison.rows(matrix, rows), weights) for name, (rows, weights) in found.items()},
    )
