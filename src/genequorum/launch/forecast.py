"""How many jobs a comparison needs, and roughly how long they take."""

from genequorum.search.chunks import plan_chunks
from genequorum.study.recipe import Recipe

JOB_SECONDS = 0.8
JOBS_BESIDE_SEARCHES = 11
# CPU seconds for one evaluation: fixed, per sample x gene, per sample squared, and per
# sample squared x gene. Fitted to the benchmarks; a slower machine scales them all.
EVALUATION = {
    "nb": (1e-5, 1e-10, 0.0, 0.0),
    "knn": (2e-5, 0.0, 5e-10, 3e-12),
    "svm": (3e-5, 0.0, 5e-9, 3e-12),
    "dt": (2e-5, 4e-8, 0.0, 0.0),
}
GENERAL_EVALUATION = (0.1, 1e-6, 0.0, 0.0)
FOLD_SECONDS = (0.4, 1.5e-7)  # final models and baselines: fixed, and per sample x gene
TUNER_SECONDS = 0.3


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
    folds = recipe.folds.count * recipe.folds.repeats if recipe.folds.held_out else 1
    per_fold = FOLD_SECONDS[0] + FOLD_SECONDS[1] * samples * genes
    if recipe.final.model == "ensemble":
        per_fold += TUNER_SECONDS * recipe.final.tuner_evaluations
    start_up = JOB_SECONDS * (search_jobs(recipe) + 2 * JOBS_BESIDE_SEARCHES)
    return searches * search.evaluations * one_of_each + folds * per_fold + start_up
