"""CPU seconds of work, from the settings and the data's shape. A slower machine scales them all.

They decide how work is packed into jobs, so they never read the core count or the clock.
"""

from typing import NamedTuple

from genequorum.study.recipe import Recipe, Search

# One evaluation: fixed, per sample x gene, per sample squared, and per sample squared x gene.
EVALUATION = {
    "nb": (8e-6, 1e-10, 0.0, 0.0),
    "knn": (8e-6, 3e-10, 2.3e-10, 1e-12),
    "svm": (1e-5, 3e-10, 1e-9, 1e-12),
    "contrast": (7e-6, 5e-10, 0.0, 0.0),
    "dt": (1e-5, 5e-9, 3e-10, 1.5e-11),
    "cox": (3e-5, 2e-9, 0.0, 0.0),
    "ridge": (2e-5, 1e-9, 0.0, 0.0),
    "separability": (1e-5, 0.0, 0.0, 0.0),
}
REFITTED_EVALUATION = (0.1, 1e-6, 0.0, 0.0)
# Over all genes, an evaluation updates its parent's sums, so it costs as much as the step is long.
GENOME_STEPS = {"sa": 0.13, "abc": 0.12, "ga": 0.6, "tlbo": 0.85, "de": 1.2, "aco": 1.5, "hs": 3}
SELECTOR_STEP = 3e-9  # moving one gene of one candidate
HELD_OUT_FOLD = (0.15, 2.5e-8)  # the panel and the baselines: fixed, and per sample x gene x class
GRID_CELL = (1e-3, 1e-8)  # one classifier on one selector's genes, likewise
TUNER_EVALUATION = 0.4
CORRELATION = 1.5e-11  # per sample x gene squared


class Shape(NamedTuple):
    class_sizes: list[int]
    genes: int
    folds: int
    """In one repeat."""
    repeats: int


def genes_kept(search: Search, shape: Shape) -> float:
    return min(search.max_genes, shape.genes) if search.space == "panel" else shape.genes / 2


def search_seconds(search: Search, selector: str, fitness: str, shape: Shape) -> float:
    """Of one search."""
    sizes, kept = shape.class_sizes, genes_kept(search, shape)
    drawn = min(sizes) * len(sizes) if search.balanced else sum(sizes)
    seen = min(drawn * search.subsample, search.max_samples)
    if search.space == "genome" and fitness in ("nb", "knn", "svm"):
        kept *= GENOME_STEPS.get(selector, 1)
    rates = EVALUATION.get(fitness, REFITTED_EVALUATION)
    terms = (1, seen * kept, seen**2, seen**2 * kept)
    scoring = sum(rate * term for rate, term in zip(rates, terms, strict=True))
    scoring *= len(sizes) / 2 if fitness in ("svm", "dt") else 1
    moving = SELECTOR_STEP * (search.pool_size or shape.genes) * GENOME_STEPS.get(selector, 1)
    return search.evaluations * (scoring + moving)


def scoring_seconds(recipe: Recipe, shape: Shape) -> tuple[float, float]:
    """Of choosing a panel from one split's votes, and of scoring the grid on one fold."""
    search, final, samples = recipe.search, recipe.final, sum(shape.class_sizes)
    choosing = HELD_OUT_FOLD[0]
    choosing += HELD_OUT_FOLD[1] * samples * shape.genes * (len(shape.class_sizes) - 1)
    choosing += TUNER_EVALUATION * final.tuner_evaluations * (final.model == "ensemble")
    choosing += CORRELATION * samples * shape.genes**2 * bool(recipe.baselines.correlation)
    cell = GRID_CELL[0] + GRID_CELL[1] * samples * genes_kept(search, shape)
    return choosing, cell * len(search.selectors) * len(final.classifiers)


def random_search_seconds(recipe: Recipe, shape: Shape) -> float:
    """Of that baseline in one fold."""
    search = recipe.search
    searches = len(search.selectors) * len(search.fitness) * search.rounds_in(1)
    one = search_seconds(search, "random", next(iter(search.fitness)), shape)
    return searches * one * ("random_search" in recipe.baselines.methods)
