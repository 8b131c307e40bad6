"""One search on its own subsample, and the batches of them that make a job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.search.run import run_search
from genequorum.seeds import stream
from genequorum.splits.design import Design
from genequorum.splits.folds import assign_folds, draw_subsample
from genequorum.splits.training import Scaling, Training
from genequorum.study.recipe import Search

TRACE_POINTS = 100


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


def select_genes(
    training: Training,
    genes: np.ndarray,
    settings: Search,
    seed: int,
    selector: str,
    classifier: str,
    split: int,
    round: int,
) -> Selection:
    """Search the rows of `training`, which are the design's `genes`."""
    rng = stream(seed, "search", selector, classifier, split, round)
    drawn = draw_subsample(
        training.labels,
        rng,
        share=settings.subsample,
        limit=settings.max_samples,
        balanced=settings.balanced,
    )
    seen, parameters = training.of_samples(drawn), dict(settings.fitness[classifier])
    found = run_search(
        Scaling.fit(seen.values).apply(seen.values),
        seen.labels,
        assign_folds(seen.labels, seen.groups, settings.inner_folds, rng),
        selector=selector,
        classifier=parameters.pop("estimator", classifier),  # from Python, it can be an object
        evaluations=settings.evaluations,
        rng=rng,
        max_genes=settings.max_genes if settings.space == "panel" else None,
        loss=settings.loss,
        size_penalty=settings.size_penalty,
        selector_parameters=settings.selectors[selector],
        classifier_parameters=parameters,
    )
    marks = np.ceil(np.linspace(0, len(found.trace), TRACE_POINTS + 1)[1:]).astype(int) - 1
    return Selection(
        selector,
        classifier,
        split,
        round,
        genes[found.genes],
        found.cost,
        found.trace[marks],
        found.scored,
        found.remembered,
        found.skipped,
    )


def searches_of(settings: Search, split: int) -> list[tuple[str, str, int, int]]:
    """The last arguments of `select_genes` for each search of one split."""
    return [
        (selector, classifier, split, round)
        for selector in settings.selectors
        for classifier in settings.fitness
        for round in range(settings.rounds_in(split))
    ]


def run_job(
    matrix: np.ndarray,
    design: Design,
    pools: np.ndarray,
    settings: Search,
    impute: str,
    seed: int,
    chunk: Sequence[Sequence[int]],
) -> list[Selection]:
    """Run `settings`, which name one selector and one classifier, on (split, round) pairs."""
    (selector,), (classifier,) = settings.selectors, settings.fitness
    tests = design.test_masks()
    found = []
    for split, round in chunk:
        # Few groups give fewer folds than the settings ask for.
        if split < len(pools):
            genes = np.sort(pools[split])  # so that a gene's place says nothing of its rank
            training, _ = design.data(matrix, genes).hold_out(tests[split], impute)
            found.append(
                select_genes(training, genes, settings, seed, selector, classifier, split, round)
            )
    return found


def save_selections(path: FilePath, selections: Sequence[Selection]) -> None:
    columns = {f.name: [getattr(one, f.name) for one in selections] for f in fields(Selection)}
    genes = columns.pop("genes")
    ends = np.cumsum([len(chosen) for chosen in genes], dtype=int)
    write_arrays(path, {**columns, "ends": ends, "genes": np.concatenate([ends[:0], *genes])})


def load_selections(paths: Iterable[FilePath]) -> list[Selection]:
    selections = []
    for path in paths:
        arrays = read_arrays(path)
        genes = np.split(arrays.pop("genes"), arrays.pop("ends"))[:-1]
        for row, chosen in enumerate(genes):
            own = {name: column[row] for name, column in arrays.items()}
            plain = {name: cell if cell.ndim else cell.item() for name, cell in own.items()}
            selections.append(Selection(genes=chosen, **plain))
    return selections
