"""The gathered tables, and the headline of each comparison."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from genequorum.report.names import BASELINES
from genequorum.splits.comparisons import ALL_CLASSES


def read_tables(paths: Iterable[str]) -> dict[str, pd.DataFrame]:
    return {Path(path).stem: pd.read_parquet(path) for path in paths}


@dataclass(frozen=True)
class Result:
    """One recipe on one comparison."""

    recipe: str
    comparison: str
    study_tables: Mapping[str, pd.DataFrame]

    def table(self, name: str) -> pd.DataFrame:
        whole = self.study_tables[name]
        own = (whole["recipe"] == self.recipe) & (whole["comparison"] == self.comparison)
        return whole[own].drop(columns=["recipe", "comparison"])

    @cached_property
    def verdict(self) -> pd.Series:
        return self.table("verdicts").iloc[0]

    @property
    def supported(self) -> bool:
        return self.verdict["verdict"] == "signal"

    @cached_property
    def classes(self) -> list[str]:
        return self.table("samples_used")["class"].tolist()

    @property
    def title(self) -> str:
        whole = self.comparison == ALL_CLASSES
        return f"All {len(self.classes)} classes" if whole else " v ".join(self.classes)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics").set_index(["estimate", "model", "metric"])

    @cached_property
    def estimates(self) -> list[str]:
        return self.metrics.index.unique("estimate").tolist()

    @property
    def frozen(self) -> bool:
        """Only a model with a held-out score is saved."""
        return "held_out" in self.estimates

    def score(
        self, model: str, metric: str = "auc", estimate: str = "held_out"
    ) -> pd.Series | None:
        key = (estimate, model, metric)
        return self.metrics.loc[key] if key in self.metrics.index else None

    @cached_property
    def best_baseline(self) -> tuple[str, pd.Series] | None:
        scores = [(name, own) for name in BASELINES if (own := self.score(name)) is not None]
        return max(scores, key=lambda pair: pair[1]["value"], default=None)

    @cached_property
    def held_out_twin(self) -> "Result | None":
        """This result if it has a held-out score; else the same comparison in a recipe that has."""
        others = [one for one in results_of(self.study_tables) if one.comparison == self.comparison]
        ranked = [self, *sorted(others, key=lambda one: one.recipe != "panel")]
        return next((one for one in ranked if one.score("panel") is not None), None)


def results_of(tables: Mapping[str, pd.DataFrame]) -> list[Result]:
    units = tables["verdicts"][["recipe", "comparison"]].to_numpy()
    return [Result(recipe, comparison, tables) for recipe, comparison in units]


def with_interval(score: pd.Series | None, digits: int = 2) -> str:
    if score is None:
        return "none"
    return f"{score['value']:.{digits}f} ({score['low']:.{digits}f}–{score['high']:.{digits}f})"
