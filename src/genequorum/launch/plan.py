"""Cross-check the study against its cohort, and show what will run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rich.console import Console
from rich.table import Table

from genequorum.cohort.build import check_columns
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.labels import match_class
from genequorum.cohort.patients import column
from genequorum.enrich.gene_sets import check_gene_sets
from genequorum.errors import InputError
from genequorum.launch.forecast import cpu_seconds, plan_parts, search_jobs
from genequorum.seeds import derive_seed
from genequorum.splits.build import build_design, candidate_genes
from genequorum.splits.comparisons import plan_comparisons
from genequorum.study.schema import Study


@dataclass(frozen=True)
class Plan:
    classes: list[str]
    positive: str | None
    comparisons: dict[str, list[str]]
    covariates: list[str]
    confounders: list[str]
    parts: dict[str, dict[str, int]]
    search_jobs: int
    cpu_seconds: float


def make_plan(
    study: Study,
    cohort: Cohort,
    genes: pd.DataFrame,
    groups: np.ndarray,
    outside: Mapping[str, pd.DataFrame],
) -> Plan:
    """Every design is built here once, so that a fault in any stops the run before a search."""
    check_columns(cohort, study.cohort)
    check_gene_sets(study.enrichment)
    declared = list(study.cohort.classes or [])
    known = list(dict.fromkeys([*cohort.classes, *declared]))
    comparisons = plan_comparisons(cohort.classes, study.comparisons, declared)
    jobs, seconds, parts = 0, 0.0, {}
    for recipe_name, general in study.recipes.items():
        for override in general.overrides:
            for name in override.classes:
                if (spelt := match_class(name, known)) != name:
                    raise InputError(f"An override names the class {name!r}. Write it {spelt!r}.")
        for comparison, classes in comparisons.items():
            recipe = general.for_classes(classes)
            measured = [outside[name] for name in recipe.genes.measured_in]
            candidates = candidate_genes(genes, recipe.genes, measured)
            seed = derive_seed(study.seed, comparison)
            design = build_design(
                cohort.samples, groups, classes, candidates, recipe.aliquots, recipe.folds, seed
            )
            parts[f"{recipe_name}/{comparison}"] = plan_parts(recipe, design)
            jobs += search_jobs(recipe)
            seconds += cpu_seconds(recipe, np.bincount(design.labels).tolist(), len(design.genes))
    positive = match_class(study.cohort.positive, known) if study.cohort.positive else None
    covariates, confounders = (
        [str(column(cohort.columns, name, "the sample table").name) for name in names]
        for names in (study.cohort.covariates, study.cohort.confounders)
    )
    return Plan(
        cohort.classes, positive, comparisons, covariates, confounders, parts, jobs, seconds
    )


def show_plan(plan: Plan, cohort: Cohort, normalisation: Mapping, cores: int) -> None:
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    table = Table("class", "samples", "patients", box=None)
    for name in cohort.classes:
        own = cohort.samples[cohort.samples["class"] == name]
        table.add_row(name, str(len(own)), str(own["patient"].nunique()))
    console.print(table)
    for reason, dropped in cohort.dropped.groupby("reason")["sample"]:
        more = f" and {len(dropped) - 3} more" if len(dropped) > 3 else ""
        console.print(f"Dropped {len(dropped)} ({reason}): {', '.join(dropped[:3])}{more}")
    if replicates := (cohort.samples["replicate"] != "").sum():
        console.print(f"{replicates} FFPE or later aliquots are used only with `aliquots: all`.")
    for note in [*cohort.notes, *normalisation["notes"]]:
        console.print(note)
    console.print(f"Scale: {normalisation['scale']} ({normalisation['scale_reason']}).")
    console.print(f"Genes: {normalisation['genes_kept']:,} of {normalisation['genes_in']:,} kept.")
    minutes = max(1, round(plan.cpu_seconds / cores / 60))
    console.print(
        f"Plan: {len(plan.comparisons)} comparison(s), {plan.search_jobs} search jobs, "
        f"expected time about {minutes} min on {cores} core(s)."
    )
