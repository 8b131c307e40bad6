"""Cross-check the study against its cohort, before any long work."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequorum.classes.comparisons import plan_comparisons
from genequorum.cohort.build import check_columns
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.covariates import coding_of
from genequorum.cohort.labels import match_class
from genequorum.enrich.gene_sets import check_gene_sets
from genequorum.errors import InputError
from genequorum.normalise.scale import choose_scale
from genequorum.outcomes.build import compare
from genequorum.seeds import derive_seed
from genequorum.splits.candidates import Missing, candidate_genes, find_signatures
from genequorum.study.schema import Study
from genequorum.workflow.costs import Shape


@dataclass(frozen=True)
class Plan:
    positive: str | None
    comparisons: dict[str, list[str]]
    shapes: dict[str, dict[str, Shape]]
    """By recipe and comparison."""
    not_found: dict[str, Missing]
    """By recipe."""


def make_plan(
    study: Study,
    cohort: Cohort,
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    external: Mapping[str, Cohort],
) -> Plan:
    """Every comparison is built here once, so that a fault in any stops the run before a search."""
    question = study.question
    check_columns(cohort, question)
    coding_of(cohort.columns, question.covariates)
    check_gene_sets(study.enrichment)
    for name, entry in study.validation.items():
        try:
            choose_scale(external[name], entry.normalise)
        except InputError as error:
            raise InputError(f"Cohort {name!r}: {error}") from None
    declared = list(question.classes or [])
    known = list(dict.fromkeys([*cohort.classes, *declared]))
    comparisons = plan_comparisons(cohort.classes, study.comparisons, declared, question.kind)
    shapes: dict[str, dict[str, Shape]] = {name: {} for name in study.recipes}
    not_found: dict[str, Missing] = {name: {} for name in study.recipes}
    for recipe_name, general in study.recipes.items():
        for name in (name for override in general.overrides for name in override.classes):
            if (spelt := match_class(name, known)) != name:
                raise InputError(f"An override names the class {name!r}. Write it {spelt!r}.")
        for name, classes in comparisons.items():
            recipe, seed = study.recipe(recipe_name, classes), derive_seed(study.seed, name)
            measured = [external[own].genes for own in recipe.genes.measured_in]
            candidates = candidate_genes(genes, recipe.genes, measured, not_found[recipe_name])
            find_signatures(recipe.baselines.signatures, genes, not_found[recipe_name])
            own = compare(
                samples, classes, candidates, recipe.aliquots, recipe.folds, seed, question.horizons
            )
            sizes = np.bincount(own.outcome.strata).tolist()
            shapes[recipe_name][name] = Shape(
                sizes, len(own.genes), int(own.folds.max()) + 1, len(own.folds)
            )
    positive = match_class(question.positive, known) if question.positive else None
    return Plan(positive, comparisons, shapes, not_found)
