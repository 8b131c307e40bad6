"""One search on its own subsample, and the batches of them that make a job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import NamedTuple

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.search.fitness import ON_THE_SHARED_SCALE
from genequorum.seeds import stream
from genequorum.splits.comparison import Comparison
from genequorum.splits.folds import cells, draw_subsample, inner_folds_of
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling
from genequorum.study.recipe import Search

TRACE_POINTS = 100


class Task(NamedTuple):
    selector: str
    classifier: str
    split: int
    round: int


@dataclass(frozen=True)
class Selection:
    selector: str
    classifier: str
    split: int
    round: int
    genes: np.ndarray
    cost: float
    trace: np.ndarray
    """The best cost at each hundredth of the budget."""
    scored: int
    remembered: int
    skipped: int


def tasks_of(settings: Search, split: int) -> list[Task]:
    return [
        Task(selector, classifier, split, round)
        for selector in settings.selectors
        for classifier in settings.fitness
        for round in range(settings.rounds_in(split))
    ]


def select_genes(
    training: Samples, genes: np.ndarray, settings: Search, seed: int, task: Task
) -> Selection:
    """Search the rows of `training`, which are the comparison's `genes`."""
    from genequorum.search.run import run_search  # Numba, which readers of selections can spare

    rng = stream(seed, "search", *task)
    drawn = draw_subsample(
        cells(training.outcome),
        rng,
        share=settings.subsample,
        limit=settings.max_samples,
        balanced=settings.balanced,
    )
    seen, parameters = training.take(drawn), dict(settings.fitness[task.classifier])
    scaling = Scaling.fit(seen.compared)
    if task.classifier in ON_THE_SHARED_SCALE and seen.units.shared:
        scaling = Scaling(scaling.mean, np.ones(len(genes)))
    found = run_search(
        scaling.apply(seen.compared),
        seen.outcome,
        inner_folds_of(seen.outcome, seen.groups, settings.inner_folds, rng),
        selector=task.selector,
        classifier=parameters.pop("estimator", task.classifier),  # from Python, an object
        evaluations=settings.evaluations,
        rng=rng,
        max_genes=settings.max_genes if settings.space == "panel" else None,
        loss=settings.loss,
        size_penalty=settings.size_penalty,
        selector_parameters=settings.selectors[task.selector],
        classifier_parameters=parameters,
    )
    marks = np.ceil(np.linspace(0, len(found.trace), TRACE_POINTS + 1)[1:]).astype(int) - 1
    kept = {"genes": genes[found.genes], "trace": found.trace[marks]}
    return Selection(*task, **vars(found) | kept)


def run_tasks(
    matrix: np.ndarray,
    comparison: Comparison,
    screened: Sequence[tuple[np.ndarray, bool]],
    settings: Search,
    impute: str,
    seed: int,
    tasks: Iterable[Task],
) -> list[Selection]:
    """`screened` has each split's pool, and whether its genes share a scale."""
    tests, found = comparison.test_masks(), []
    for split, own in groupby(sorted(tasks, key=lambda task: task.split), lambda task: task.split):
        pool, shared = screened[split]
        genes = np.sort(pool)  # so that a gene's place says nothing of its rank
        training, _ = comparison.samples(matrix, genes).hold_out(tests[split], impute)
        found += [
            select_genes(training.with_shared(shared), genes, settings, seed, task) for task in own
        ]
    return found


def save_selections(path: FilePath, selections: Sequence[Selection]) -> None:
    columns = {f.name: [getattr(one, f.name) for one in selections] for f in fields(Selection)}
    genes = columns.pop("genes")
    ends = np.cumsum([len(chosen) for chosen in genes], dtype=int)
    write_arrays(path, {**columns, "ends": ends, "genes": np.concatenate([ends[:0], *genes])})


def load_selections(paths: Iterable[FilePath]) -> list[Selection]:
    """In one order, however they were packed into jobs."""
    selections = []
    for path in paths:
        arrays = read_arrays(path)
        genes = np.split(arrays.pop("genes"), arrays.pop("ends"))[:-1]
        for row, chosen in enumerate(genes):
            own = {name: column[row] for name, column in arrays.items()}
            plain = {name: cell if cell.ndim else cell.item() for name, cell in own.items()}
            selections.append(Selection(genes=chosen, **plain))
    return sorted(selections, key=lambda one: (one.selector, one.classifier, one.split, one.round))
