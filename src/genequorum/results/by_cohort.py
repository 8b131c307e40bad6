"""Scores and genes in each cohort."""

import numpy as np
import pandas as pd

from genequorum.evaluate.summary import Scores
from genequorum.inference.forest import gene_effects
from genequorum.results.findings import Findings

COLUMNS = ["cohort", "model", "metric", "value", "low", "high", "samples", "procedure"]


def scores_by_cohort(
    findings: Findings, held_out: Scores | None, validation: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Training cohorts, then external ones. Those are bridged only if they lack some genes."""
    parts = [
        validation.dropna(subset="value")
        .drop_duplicates(["cohort", "metric"])
        .assign(model="panel")
    ]
    if held_out and len(names := findings.comparison.cohort_names) > 1:
        procedure = "left_out" if findings.leaves_cohorts_out else "patient_folds"
        parts.insert(0, held_out.cohort_table(names, seed).assign(procedure=procedure))
    return pd.concat([own for own in parts if len(own)] or parts)[COLUMNS]


def genes_by_cohort(findings: Findings, panel: pd.DataFrame) -> pd.DataFrame:
    """For the leading genes of the panel."""
    names = findings.comparison.cohort_names
    panel = panel[: 50 * (len(names) > 1)]
    targets = pd.Index(findings.classes).get_indexer(panel["in_class"]).clip(0)
    effects = gene_effects(findings.samples.of_genes(findings.panel[: len(panel)]), targets, names)
    genes = panel[["gene", "symbol", "in_class"]].iloc[effects.pop("place").to_numpy(np.int64)]
    return genes.reset_index(drop=True).join(effects)
