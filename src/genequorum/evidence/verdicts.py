"""One verdict for each comparison, corrected across a recipe's comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequorum.evaluate.intervals import OVERLAP, effective_size, wilson
from genequorum.evidence.permutation import PermutationTest

ALPHA = 0.05
USEFUL_AUC = 0.8  # a study that cannot rule this out says little either way


@dataclass(frozen=True)
class Evidence:
    recipe: str
    comparison: str
    test: PermutationTest
    permuted_aucs: Sequence[float]
    """Of the whole pipeline, if it was permuted."""
    tables: dict[str, pd.DataFrame]

    @property
    def panel(self) -> pd.Series:
        """The panel's held-out AUC with its interval, or NaN."""
        query = "estimate == 'held_out' and model == 'panel' and metric == 'auc'"
        return self.tables["metrics"].query(query)[["value", "low", "high"]].mean()

    @property
    def ruled_out(self) -> float:
        """The higher of the upper limits for the fast model and for the panel."""
        patients = self.tables["samples_used"]["independent_groups"].to_numpy()
        size = effective_size("auc", patients, None) / OVERLAP
        return float(np.fmax(wilson(max(self.test.auc, 0.5), size)[1], self.panel["high"]))

    @property
    def pipeline_p_value(self) -> float:
        if not self.permuted_aucs:
            return np.nan
        as_good = sum(auc >= self.panel["value"] for auc in self.permuted_aucs)
        return (1 + as_good) / (1 + len(self.permuted_aucs))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def sentence(evidence: Evidence, p_value: float) -> str:
    shown = f"p = {p_value:.2g}"
    if p_value <= ALPHA:
        found = f"The classes differ beyond chance ({shown})"
        if evidence.panel["low"] <= 0.5:
            return f"{found}, but the panel's own interval includes chance."
        return f"{found}."
    if not evidence.test.testable:
        return (
            "No signal can be shown: each batch holds one class, so the two cannot be told apart."
        )
    if evidence.ruled_out > USEFUL_AUC:
        return f"No signal was shown ({shown}), but the study is too small to tell."
    return f"No signal was found ({shown}); an AUC above {evidence.ruled_out:.2f} is ruled out."


def verdict_table(evidence: Sequence[Evidence]) -> pd.DataFrame:
    raw = pd.Series([own.test.p_value for own in evidence])
    recipes = np.array([own.recipe for own in evidence])
    adjusted = raw.groupby(recipes).transform(lambda own: holm(own.to_numpy()))
    rows = []
    for own, p_value in zip(evidence, adjusted, strict=True):
        stability = own.tables["stability"].query("model == 'panel'")["stability"]
        rows.append(
            {
                "recipe": own.recipe,
                "comparison": own.comparison,
                "classes": ";".join(own.tables["samples_used"]["class"]),
                "verdict": "signal" if p_value <= ALPHA else "no_signal",
                "p_value": p_value,
                "stability": stability.mean(),
                "p_unadjusted": own.test.p_value,
                "permutations": own.test.permutations,
                "fast_model_auc": own.test.auc,
                "auc_ruled_out": np.nan if p_value <= ALPHA else own.ruled_out,
                "pipeline_p_value": own.pipeline_p_value,
                "sentence": sentence(own, p_value),
            }
        )
    return pd.DataFrame(rows)
