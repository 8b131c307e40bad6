"""Everything that the jobs of one recipe and comparison found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json
from genequorum.classes.outcome import Classes, positive_of
from genequorum.consensus.votes import Ballot, load_ballots
from genequorum.evaluate.methods import consensus_set
from genequorum.evaluate.predictions import Predictions
from genequorum.outcome import Outcome
from genequorum.outcomes import load_comparison
from genequorum.search.screen import settle
from genequorum.search.selection import Selection, load_selections
from genequorum.splits.comparison import ALL_SAMPLES, Comparison
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Recipe

HIGH = {"survival": "high risk", "value": "high value"}


@dataclass(frozen=True)
class Findings:
    recipe: Recipe
    comparison: Comparison
    outcome: Outcome
    positive: int | None
    """The class that a pair's directions and curves refer to, even with macro averages."""
    matrix: np.ndarray
    genes: pd.DataFrame
    """A row for each of the comparison's genes."""
    sample_table: pd.DataFrame
    selections: Sequence[Selection]
    ballots: Sequence[Ballot]
    """Of all samples: the ballot, then any variants."""
    predictions: Mapping[str, Predictions]
    """By estimate. The one that may be a headline comes first."""
    chosen: Mapping[int, Mapping[str, Any]]
    correlations: Mapping[str, float]

    @property
    def classes(self) -> list[str]:
        return self.outcome.names.tolist()

    @property
    def focus(self) -> str:
        """What a high score means; blank for several classes."""
        named = "" if self.positive is None else self.classes[self.positive]
        return HIGH.get(self.outcome.kind, named)

    @property
    def metrics_refer_to(self) -> int | None:
        return None if self.recipe.average == "macro" else self.positive

    @property
    def horizons(self) -> list[float]:
        return [float(own) for own in getattr(self.outcome, "horizons", [])]

    @property
    def leaves_cohorts_out(self) -> bool:
        cohorts, first = self.outcome.cohorts, self.comparison.folds[0]
        return np.unique([cohorts, first], axis=1).shape[1] == len(self.comparison.cohort_names)

    @cached_property
    def samples(self) -> Samples:
        samples = settle(self.comparison.samples(self.matrix).filled(self.recipe.impute))
        return samples.with_shared(self.chosen[ALL_SAMPLES]["shared"])

    @property
    def panel(self) -> np.ndarray:
        return np.array(self.chosen[ALL_SAMPLES]["genes"]["panel"], dtype=np.int64)

    @cached_property
    def in_folds(self) -> dict[str, list[np.ndarray]]:
        """The genes that the panel, and each selecting baseline, had in each outer fold."""
        found: dict[str, list[np.ndarray]] = {}
        for split in sorted(self.chosen)[1:]:
            for model, genes in self.chosen[split]["genes"].items():
                found.setdefault(model, []).append(np.array(genes, dtype=np.int64))
        return found

    def gene_lists(self) -> dict[str, tuple[np.ndarray, bool]]:
        """The consensus sets, or else the panel, and whether each is larger than chance."""
        return {
            consensus_set(votes, ballot.variant).label: (
                ballot.at_least(votes),
                bool(ballot.beyond_chance()[votes:][:1].any()),
            )
            for ballot in self.ballots
            for votes in self.recipe.consensus.thresholds
        } or {"panel": (self.panel, True)}


def load_findings(recipe: Recipe, named: str | None, normalised: Path, files: Any) -> Findings:
    """`named` is the study's positive class, and `files` has the paths that the jobs wrote."""
    comparison = load_comparison(files.comparison)
    outcome, positive = comparison.outcome, None
    if isinstance(outcome, Classes):
        positive = positive_of(outcome.names.tolist(), named)
        outcome = outcome.with_positive(named, recipe.operating_point, recipe.average == "macro")
    parts = [read_json(path) for path in files.chosen]
    return Findings(
        recipe,
        comparison,
        outcome,
        positive,
        np.load(normalised / "matrix.npy", mmap_mode="r"),
        pd.read_parquet(normalised / "genes.parquet")[["gene", "symbol"]].iloc[comparison.genes],
        pd.read_parquet(normalised / "grouped.parquet").iloc[comparison.columns],
        load_selections(files.searches),
        load_ballots(files.ballots)[ALL_SAMPLES],
        Predictions.load(files.predictions, outcome),
        {int(split): own for part in parts for split, own in part["splits"].items()},
        parts[-1]["correlations"],  # of the apparent estimate, which comes last
    )
