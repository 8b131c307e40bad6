"""Everything that the jobs of one recipe and comparison found, read back from its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from genequorum.artifacts import FilePath, read_json
from genequorum.consensus.votes import Ballot, load_ballots
from genequorum.evaluate.estimates import Panel, load_panels
from genequorum.evaluate.predictions import Predictions
from genequorum.splits.design import ALL_SAMPLES, Design
from genequorum.splits.training import Training
from genequorum.study.recipe import Recipe


@dataclass(frozen=True)
class Findings:
    folder: Path
    normalised: Path
    recipe: Recipe
    positive_class: str | None
    parts: Mapping[str, int]
    """How many jobs shared each estimate's folds."""

    @classmethod
    def beside(
        cls,
        design: FilePath,
        matrix: FilePath,
        recipe: dict,
        positive: str | None,
        parts: Mapping[str, int],
    ) -> Self:
        return cls(Path(design).parent, Path(matrix).parent, Recipe(**recipe), positive, parts)

    @cached_property
    def design(self) -> Design:
        return Design.load(self.folder / "design.npz")

    @property
    def classes(self) -> list[str]:
        return self.design.classes.tolist()

    @property
    def positive(self) -> int | None:
        """In a pair: the study's positive class if it is one of them, else the later."""
        if len(self.classes) > 2:
            return None
        return int(self.classes[0] != self.positive_class)

    @cached_property
    def data(self) -> Training:
        matrix = np.load(self.normalised / "matrix.npy", mmap_mode="r")
        return self.design.data(matrix).filled(self.recipe.impute)

    @cached_property
    def genes(self) -> pd.DataFrame:
        return pd.read_parquet(self.normalised / "genes.parquet").iloc[self.design.genes]

    @cached_property
    def ballot(self) -> Ballot:
        return load_ballots(self.folder / "ballots.json")[ALL_SAMPLES]

    @property
    def estimates(self) -> list[str]:
        """The one that may be a headline comes first."""
        return ["held_out", "apparent"] if self.recipe.folds.held_out else ["apparent"]

    def files(self, estimate: str, name: str) -> list[Path]:
        return [self.folder / estimate / str(part) / name for part in range(self.parts[estimate])]

    @cached_property
    def predictions(self) -> dict[str, Predictions]:
        names = ("predictions.npz", "baselines.npz")
        return {
            estimate: Predictions.join([Predictions.load(self.files(estimate, n)) for n in names])
            for estimate in self.estimates
        }

    @cached_property
    def panels(self) -> list[Panel]:
        """The delivered panel, then each outer fold's."""
        found = load_panels(f for own in self.estimates for f in self.files(own, "panels.json"))
        return [found[split] for split in sorted(found)]

    def row_of(self, table: pd.DataFrame) -> pd.Series:
        """This recipe and comparison's row in a table of the whole study."""
        return table.set_index(["recipe", "comparison"]).loc[self.folder.parts[-2:]]

    def baseline_details(self, estimate: str) -> list[dict]:
        return [read_json(file) for file in self.files(estimate, "baselines.json")]

    def gene_lists(self) -> dict[str, np.ndarray]:
        """The consensus sets, or the panel where the recipe has none."""
        thresholds = self.recipe.consensus.thresholds
        return {
            f"{variant}votes{votes}": self.ballot.at_least(votes, variant)
            for variant in self.ballot.variants
            for votes in thresholds
        } or {"panel": self.panels[ALL_SAMPLES].genes}
