"""How searches are packed into jobs. It needs settings only, so the job graph needs no data."""

from genequorum.study.recipe import Recipe

# About 15 seconds of work: start-up stays a small share, and 32 cores stay busy.
EVALUATIONS_PER_JOB = {"panel": 32_000, "genome": 20_000}


def plan_chunks(recipe: Recipe) -> list[list[tuple[int, int]]]:
    """The (split, round) pairs of each job of one selector and classifier."""
    search, folds = recipe.search, recipe.folds
    splits = 1 + (folds.count * folds.repeats if folds.held_out else 0)
    pairs = [(split, round) for split in range(splits) for round in range(search.rounds_in(split))]
    size = max(1, EVALUATIONS_PER_JOB[search.space] // search.evaluations)
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]
