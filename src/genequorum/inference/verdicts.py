"""Whether a cohort has signal, and whether the panel that was chosen carries it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from genequorum.evaluate.intervals import OVERLAP, floor_of, wilson
from genequorum.inference.permutation import PermutationTest
from genequorum.inference.wording import ALPHA, WORDING
from genequorum.outcome import Outcome, association
from genequorum.splits.samples import Samples


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def support(supported: bool | np.ndarray) -> np.ndarray:
    return np.where(supported, "supported", "unsupported")


def differ_alone(named: Samples) -> np.ndarray:
    """Genes that the user named have not been chosen on these samples, so a plain test holds."""
    patients, contrasts = len(np.unique(named.groups)), named.outcome.targets.shape[1]
    statistics = association(named.compared, named.outcome) * np.sqrt(patients / len(named))
    tests = 1 if contrasts == 2 else contrasts
    return holm(2 * tests * stdtr(max(patients - 2, 1), -statistics)) <= ALPHA


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    test: PermutationTest
    p_value: float
    """Corrected across the recipe's comparisons."""
    panel: pd.Series
    """The panel's held-out headline score: `value`, `low` and `high`. NaN if it has none."""
    size: float
    """The effective number of patients behind that score."""
    permuted: Sequence[float]
    """Scores of the whole pipeline, if it was permuted."""

    @property
    def signal(self) -> bool:
        return self.p_value <= ALPHA

    @property
    def supported(self) -> bool:
        return self.signal and not self.panel["low"] <= self.outcome.chance

    @property
    def ruled_out(self) -> float:
        """The higher of the upper limits for the fast model and for the panel."""
        fast, floor = max(self.test.auc, 0.5), floor_of(self.outcome.headline)
        if floor:  # the correlation that goes with this concordance, for normal values
            fast = np.sin(np.pi * (fast - 0.5))
        fast = wilson(fast, self.size / OVERLAP, floor)[1]
        return float(np.fmax(fast, self.panel["high"]))

    def sentence(self) -> str:
        shown, words = f"p = {self.p_value:.2g}", WORDING[self.outcome.kind]
        if self.signal:
            doubt = ", but the panel's own interval includes chance" * (not self.supported)
            return f"{words.finding} beyond chance ({shown}){doubt}."
        if not self.test.testable:
            return (
                "No signal can be shown: each batch holds one outcome, so the two are confounded."
            )
        if self.ruled_out > words.useful:
            return f"No signal was shown ({shown}), but the study is too small to tell."
        return (
            f"No signal was found ({shown}); {words.score} above {self.ruled_out:.2f} is ruled out."
        )

    def row(self, stability: float) -> dict[str, object]:
        as_good = sum(auc >= self.panel["value"] for auc in self.permuted)
        return {
            "verdict": "signal" if self.signal else "no_signal",
            "p_value": self.p_value,
            "stability": stability,
            "p_unadjusted": self.test.p_value,
            "permutations": self.test.permutations,
            "fast_model_auc": self.test.auc,
            "auc_ruled_out": np.nan if self.signal else self.ruled_out,
            "pipeline_p_value": (1 + as_good) / (1 + len(self.permuted))
            if self.permuted
            else np.nan,
            "sentence": self.sentence(),
            "support": support(self.supported).item(),
        }
