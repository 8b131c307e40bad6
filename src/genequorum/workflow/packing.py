"""How one comparison's work is packed into jobs. No result depends on it."""

from dataclasses import dataclass, field
from math import ceil

from genequorum.search.selection import Task, tasks_of
from genequorum.study.recipe import Recipe
from genequorum.workflow.costs import Shape, random_search_seconds, scoring_seconds, search_seconds

START_SECONDS = 0.7
OTHER_JOBS_SECONDS = 7  # the screen, the vote, the verdict, the tables and the figures
PATHWAY_SECONDS = 8
# What only one core can do: reading, normalising and the report. Fixed, and for each value.
SERIAL_SECONDS = (6, 2e-7)
OWN_JOB_SECONDS = 4  # a search cell this long has jobs of its own
JOB_SECONDS = 8  # start-up stays a small share, and many cores stay busy
SCORING_SECONDS = 4  # these come late in a run, when cores would otherwise stand idle
SCORING_WEIGHT = 3  # their cost is the least well known
WORTH_HALVING = 2


@dataclass
class Job:
    seconds: float = 0
    tasks: list[tuple] = field(default_factory=list)


def job_count(seconds: float, most: int) -> int:
    return min(most, max(ceil(seconds / JOB_SECONDS), 1 + (seconds > WORTH_HALVING)))


def deal(seconds: dict[Task, float], count: int) -> list[Job]:
    """The longest search first, each to the job with least work."""
    jobs = [Job() for _ in range(count)]
    for task in sorted(seconds, key=seconds.__getitem__, reverse=True):
        lightest = min(jobs, key=lambda job: job.seconds)
        lightest.seconds += seconds[task]
        lightest.tasks.append(task)
    return jobs


def pack_searches(recipe: Recipe, shape: Shape) -> dict[str, Job]:
    """By name: `SELECTOR+FITNESS.N` for a cell with jobs of its own, else `shared.N`."""
    search = recipe.search
    cells: dict[str, dict[Task, float]] = {}
    for split in range(1 + recipe.folds.held_out * shape.repeats * shape.folds):
        for task in tasks_of(search, split):
            cell = cells.setdefault(f"{task.selector}+{task.classifier}", {})
            cell[task] = search_seconds(search, task.selector, task.classifier, shape)
    cheap = [name for name, cell in cells.items() if sum(cell.values()) < OWN_JOB_SECONDS]
    shared = {task: seconds for name in cheap for task, seconds in cells.pop(name).items()}
    counts = {
        name: min(len(own), ceil(sum(own.values()) / JOB_SECONDS)) for name, own in cells.items()
    }
    cells["shared"], counts["shared"] = shared, job_count(sum(shared.values()), len(shared))
    return {
        f"{name}.{number}": job
        for name, cell in cells.items()
        for number, job in enumerate(deal(cell, counts[name]))
    }


def pack_estimates(recipe: Recipe, shape: Shape) -> list[Job]:
    """A task is an estimate, a job's place among those that share its folds, and their number."""

    def share_out(estimate: str, seconds: float, count: int) -> list[Job]:
        return [Job(seconds, [(estimate, at, count)]) for at in range(count)]

    folds, apparent = recipe.folds, recipe.apparent
    choosing, grid = scoring_seconds(recipe, shape)
    repeats, splits = apparent.repeats or shape.repeats, shape.repeats * shape.folds
    scoring = repeats * (apparent.count or shape.folds) * grid
    # Each apparent job repeats the choice on all samples, so there is at most one to a repeat.
    count = min(repeats, ceil(scoring / SCORING_SECONDS))
    jobs = share_out("apparent", choosing + scoring / count, count)
    if not folds.held_out:
        return jobs
    seconds = splits * (choosing + grid + random_search_seconds(recipe, shape))
    count = min(splits, 2 * ceil(seconds / SCORING_SECONDS / 2)) if seconds > WORTH_HALVING else 1
    held_out = share_out("held_out", seconds / count, count)
    if jobs[0].seconds < WORTH_HALVING:
        # The last job has no more folds than any other.
        last, short = held_out.pop(), jobs.pop()
        held_out.append(Job(last.seconds + short.seconds, last.tasks + short.tasks))
    return held_out + jobs


@dataclass(frozen=True)
class Packing:
    searches: dict[str, Job]
    estimates: list[Job]

    @classmethod
    def of(cls, recipe: Recipe, shape: Shape) -> "Packing":
        return cls(pack_searches(recipe, shape), pack_estimates(recipe, shape))

    def priority(self, search: str) -> float:
        """The job with most work still to follow it goes first, so that short ones fill the end."""
        scoring = max(job.seconds for job in self.estimates)
        return self.searches.get(search, Job()).seconds + SCORING_WEIGHT * scoring


def expected_seconds(packings: list[Packing], values: int, pathways: bool, cores: int) -> float:
    """Of a whole run, by the clock."""
    jobs = [
        START_SECONDS + job.seconds
        for own in packings
        for job in (*own.searches.values(), *own.estimates)
    ]
    others = OTHER_JOBS_SECONDS + PATHWAY_SECONDS * pathways
    shared = (sum(jobs) + others * len(packings)) / cores
    return SERIAL_SECONDS[0] + SERIAL_SECONDS[1] * values + max(shared, max(jobs) + others / 2)
