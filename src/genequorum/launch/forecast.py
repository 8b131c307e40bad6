"""How many jobs a comparison needs, and roughly how long they take."""

import numpy as np

from genequorum.search.chunks import plan_chunks
from genequorum.splits.design import Design, fold_masks
from genequorum.study.recipe import Recipe

JOB_SECONDS = 0.7
JOBS_BESIDE_SEARCHES = 11
PART_SECONDS = 15  # longer evaluations are cut into parts, so that many cores stay busy
# CPU seconds for one evaluation: fixed, per sample x gene, per sample squared, and per
# sample squared x gene. Fitted to the benchmarks; a slower machine scales them all.
EVALUATION = {
    "nb": (1e-5, 1e-10, 0.0, 0.0),
    "knn": (1e-5, 3e-10, 3e-10, 1e-12),
    "svm": (2e-5, 3e-10, 1.5e-9, 1e-12),
    "dt": (1e-5, 4e-8, 0.0, 0.0),
}
GENERAL_EVALUATION = (0.1, 1e-6, 0.0, 0.0)
HELD_OUT_FOLD = (0.7, 1e-7)  # the panel and the baselines: fixed, and per sample x gene x class
GRID_CELL = (1e-3, 1e-8)  # one classifier on one selector's genes, likewise
TUNER_SECONDS = 0.4


def fold_seconds(recipe: Recipe, samples: int, genes: int, classes: int) -> dict[str, float]:
    """The work of all folds of each estimate."""
    search, folds, apparent = recipe.search, recipe.folds, recipe.apparent
    kept = min(search.max_genes, genes) if search.space == "panel" else genes / 2
    cells = len(search.selectors) * len(recipe.final.classifiers)
    grid = cells * (GRID_CELL[0] + GRID_CELL[1] * samples * kept)
    own = HELD_OUT_FOLD[0] + HELD_OUT_FOLD[1] * samples * genes * (classes - 1)
    own += TUNER_SECONDS * recipe.final.tuner_evaluations * (recipe.final.model == "ensemble")
    apparent_folds = (apparent.count or folds.count) * (apparent.repeats or folds.repeats)
    return {
        "apparent": own + apparent_folds * grid,
        "held_out": folds.held_out * folds.count * folds.repeats * (own + grid),
    }


def plan_parts(recipe: Recipe, design: Design) -> dict[str, int]:
    """Each apparent part repeats the fit on all samples, so there is at most one to a repeat."""
    most = {"apparent": recipe.apparent.repeats or 1, "held_out": len(fold_masks(design.folds))}
    seconds = fold_seconds(recipe, len(design.samples), len(design.genes), len(design.classes))
    return {name: int(np.clip(seconds[name] // PART_SECONDS + 1, 1, most[name])) for name in most}


def search_jobs(recipe: Recipe) -> int:
    return len(recipe.search.selectors) * len(recipe.search.fitness) * len(plan_chunks(recipe))


def cpu_seconds(recipe: Recipe, class_sizes: list[int], genes: int) -> float:
    search, samples = recipe.search, sum(class_sizes)
    drawn = min(class_sizes) * len(class_sizes) if search.balanced else samples
    seen = min(drawn * search.subsample, search.max_samples)
    kept = min(search.max_genes, genes) if search.space == "panel" else genes / 2
    terms = (1, seen * kept, seen**2, seen**2 * kept)
    one_of_each = sum(
        rate * term
        for name in search.fitness
        for rate, term in zip(EVALUATION.get(name, GENERAL_EVALUATION), terms, strict=True)
    )
    searches = len(search.selectors) * sum(map(len, plan_chunks(recipe)))
    scoring = sum(fold_seconds(recipe, samples, genes, len(class_sizes)).values())
    start_up = JOB_SECONDS * (search_jobs(recipe) + 2 * JOBS_BESIDE_SEARCHES)
    return searches * search.evaluations * one_of_each + scoring + start_up
