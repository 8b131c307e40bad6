"""The study file, whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from genequorum.study.base import Name, Settings, UserPath, laid_over
from genequorum.study.data import OUTCOME_KEYS, CohortSettings, NormaliseSettings, Source
from genequorum.study.recipe import Recipe
from genequorum.study.remote import Enrichment, Services

TRAINING = "training"  # the name of the cohort in `source`


class CohortEntry(Settings):
    """One of several cohorts."""

    source: Source
    """As the study's `source`."""
    cohort: CohortSettings = CohortSettings()
    """As the study's `cohort`. Name its classes as the other cohorts name them."""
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
    source: Source | None = None
    """Give this or `cohorts`."""
    cohort: CohortSettings = CohortSettings()
    normalise: NormaliseSettings = NormaliseSettings()
    cohorts: dict[Name, CohortEntry] = {}
    """Several cohorts to train on, in place of `source`. The study's own `cohort` and `normalise`
    hold what they share."""
    comparisons: (
        Literal["pairs_and_all", "pairs", "all"]
        | Annotated[list[Annotated[list[str], Field(min_length=2)]], Field(min_length=1)]
    ) = "pairs_and_all"
    """Every pair of classes, all classes together, both, or lists of classes."""
    recipes: Annotated[dict[Name, Recipe], Field(min_length=1)] = {"panel": Recipe()}
    enrichment: Enrichment = Enrichment()
    validation: dict[Name, CohortEntry] = {}
    """Cohorts that test the frozen models and never touch training. One that names no outcome
    has the study's columns, and merges labels as the study does."""
    services: Services = Field(default_factory=Services)

    @model_validator(mode="after")
    def _asks_one_question(self) -> Self:
        if (self.source is None) == (not self.cohorts):
            raise ValueError("give `source` for one cohort or `cohorts` for several, but not both")
        if twice := self.cohorts.keys() & self.validation.keys():
            raise ValueError(f"`{min(twice)}` is in both `cohorts` and `validation`. Rename one")
        for name, entry in (self.training() | self.external()).items():
            place = "`cohort`" if name == TRAINING else f"the `cohort` of `{name}`"
            if not entry.cohort.kind:
                raise ValueError(f"{place} needs `label`, or `time` and `event`, or `value`")
            if entry.cohort.kind != self.question.kind:
                raise ValueError(f"{place} has another kind of outcome than the first cohort")
        for recipe in self.recipes.values():
            if recipe.adjust_for_covariates and not self.question.covariates:
                raise ValueError("`adjust_for_covariates` needs `covariates` under `cohort`")
        return self

    def training(self) -> dict[str, CohortEntry]:
        """The cohorts to train on, each with all the settings that apply to it."""
        entries = {TRAINING: CohortEntry(source=self.source)} if self.source else self.cohorts
        own = [entry.cohort for entry in entries.values()]
        shared: dict[str, Any] = {
            key: list(
                dict.fromkeys(name for one in (self.cohort, *own) for name in getattr(one, key))
            )
            for key in ("covariates", "confounders")
        }
        shared["positive"] = next(
            (one.positive for one in (self.cohort, *own) if one.positive), None
        )
        return {
            name: CohortEntry(
                source=entry.source,
                cohort=laid_over(self.cohort, entry.cohort).model_copy(update=shared),
                normalise=laid_over(self.normalise, entry.normalise),
            )
            for name, entry in entries.items()
        }

    def external(self) -> dict[str, CohortEntry]:
        shared = self.question.model_dump(include={*OUTCOME_KEYS})
        if isinstance(merged := self.question.classes, dict):
            # Its labels are merged as the study's are, unless they name the classes already.
            labels = {label for own in merged.values() for label in own}
            shared["classes"] = {
                name: own + [name] * (name not in labels) for name, own in merged.items()
            }
        outcome = CohortSettings(**shared)
        return {
            name: entry
            if entry.cohort.kind
            else entry.model_copy(update={"cohort": laid_over(outcome, entry.cohort)})
            for name, entry in self.validation.items()
        }

    @property
    def question(self) -> CohortSettings:
        """The first cohort's settings, which name the outcome and the covariates for all."""
        return next(iter(self.training().values())).cohort

    def sources(self) -> list[Source]:
        return [entry.source for entry in (*self.training().values(), *self.validation.values())]

    def recipe(self, name: str, classes: Sequence[str]) -> Recipe:
        """As it applies to one comparison."""
        return self.recipes[name].for_classes(classes).for_outcome(self.question.kind)
