"""The study file, whole."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from genequorum.study.base import Settings, UserPath
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.recipe import Recipe
from genequorum.study.remote import Enrichment, Services

# These names become file names and wildcards.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]


class OutsideCohort(Settings):
    """A cohort that tests the frozen models and never touches training."""

    source: Source
    """As the study's `source`."""
    cohort: CohortSettings
    """As the study's `cohort`. Name its classes as the study names them."""
    normalise: NormaliseSettings = NormaliseSettings()
    """As the study's `normalise`."""


class Study(Settings):
    """Relative paths start from the study file's folder."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    """The version of this file's format."""
    name: str = "Gene panel study"
    """The report's title."""
    out: Annotated[UserPath, Field(validate_default=True)] = Path("results")
    """The folder for results."""
    seed: int = 0
    """Every random draw derives from this number."""
    source: Source
    cohort: CohortSettings
    normalise: NormaliseSettings = NormaliseSettings()
    comparisons: (
        Literal["pairs_and_all", "pairs", "all"]
        | Annotated[list[Annotated[list[str], Field(min_length=2)]], Field(min_length=1)]
    ) = "pairs_and_all"
    """Every pair of classes, all classes together, both, or lists of classes."""
    recipes: Annotated[dict[Name, Recipe], Field(min_length=1)] = {"panel": Recipe()}
    enrichment: Enrichment = Enrichment()
    validation: dict[Name, OutsideCohort] = {}
    services: Services = Field(default_factory=Services)

    def sources(self) -> list[Source]:
        return [self.source, *(outside.source for outside in self.validation.values())]
