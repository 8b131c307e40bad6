"""Over-representation of pathways in a list of genes."""

import numpy as np
import pandas as pd
from gseapy.stats import calc_pvalues
from scipy.stats import false_discovery_control

from genequorum.enrich.pathways import Pathways


def over_representation(listed: np.ndarray, pathways: Pathways) -> pd.DataFrame:
    """A row for each set that holds some of the `listed` positions, best first."""
    sets, matrix = pathways.sets, pathways.members
    table = sets.assign(overlap=np.diff(matrix[:, listed].indptr), list_size=len(listed))
    table = table[table["overlap"] > 0].copy()

    # Sets of equal size and overlap have equal statistics, so gseapy tests one of each.
    shapes = table.groupby(["overlap", "pathway_size"]).ngroup()
    examples = {
        shape: matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
        for row, shape in shapes.drop_duplicates().items()
    }
    tests = list(calc_pvalues(listed.tolist(), examples, matrix.shape[1]))
    _, p_values, odds_ratios, *_ = tests or [(), (), ()]
    table["p_value"] = np.clip(p_values, 0, 1)[shapes]
    table["odds_ratio"] = np.array(odds_ratios)[shapes]

    # gseapy's own correction leaves out the sets without overlap, which makes it too lenient.
    everything = table["p_value"].reindex(sets.index, fill_value=1.0)
    table["p_adjusted"] = false_discovery_control(everything)[table.index]
    table["genes"] = pathways.named_members(table.index, listed)
    return table.sort_values(["p_value", "library", "pathway"])
