"""From the cohort's table to a comparison of some of its classes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.classes.outcome import Classes
from genequorum.splits.build import build_comparison
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Folds


def compare_classes(
    samples: pd.DataFrame,
    classes: Sequence[str],
    candidates: tuple[np.ndarray, np.ndarray],
    aliquots: str,
    folds: Folds,
    seed: int,
) -> Comparison:
    labels = pd.Index(classes).get_indexer(samples["class"]).astype(np.int64)
    columns = np.flatnonzero((labels >= 0) & ((samples["replicate"] == "") | (aliquots == "all")))
    outcome = Classes(labels[columns], np.array(classes))
    return build_comparison(samples, columns, outcome, candidates, folds, seed)
