"""Time whole searches against the peers, on LUAD stage I against III-IV. Prints Markdown.

make bench DATA=FOLDER
"""

import argparse
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
import survival_searches
from cohorts import luad_source
from peer_searches import OPTIMISERS, SIZE_PENALTY, Problem, run_genetic, run_mafese, run_mealpy
from threadpoolctl import threadpool_info, threadpool_limits

from genequorum.classes.moderated_t import moderated_t
from genequorum.classes.outcome import Classes
from genequorum.cohort.read import read_cohort
from genequorum.normalise.run import normalise
from genequorum.search.fitness.simd import WIDTH
from genequorum.search.run import SearchResult, run_search
from genequorum.splits.folds import assign_folds
from genequorum.splits.scaling import Scaling
from genequorum.study.data import CohortSettings, NormaliseSettings
from genequorum.study.remote import Services

POOL, PANEL = 500, 20
CLASSES = ["Stage I", "Stage III-IV"]
PACKAGES = ["numpy", "numba", "scikit-learn", "mealpy", "mafese", "sklearn-genetic-opt"]


@dataclass(frozen=True)
class Cell:
    space: str
    classifier: str
    evaluations: int  # in each of our searches
    seeds: int
    peer_evaluations: int  # in each of theirs
    peers_search: bool = True  # If not, only scikit-learn is timed, on random subsets.


CELLS = [
    Cell("panel", "knn", 1000, 5, 1000),
    Cell("panel", "nb", 1000, 5, 1000),
    Cell("panel", "svm", 1000, 1, 50),
    Cell("panel", "dt", 1000, 1, 50),
    Cell("genome", "knn", 1000, 1, 20),
    Cell("genome", "nb", 1000, 1, 20),
    Cell("genome", "svm", 1000, 1, 10, peers_search=False),
    Cell("genome", "dt", 50, 1, 10, peers_search=False),
]


@dataclass(frozen=True)
class Timing:
    cell: Cell
    ours: dict[str, float]  # seconds an evaluation, by selector
    found: dict[str, list[SearchResult]]
    peers: dict[str, dict[str, float]]  # seconds an evaluation, by peer and selector
    peer_costs: dict[str, float]  # mealpy's by selector, and sklearn-genetic-opt's
    peer_remembered: int = 0  # Of the peers, only sklearn-genetic-opt remembers subsets.

    def speed_up(self, selector: str) -> float:
        return min(times[selector] for times in self.peers.values()) / self.ours[selector]


def load(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised log-CPM (genes x samples), labels and patient-grouped folds."""
    cohort = read_cohort(luad_source(folder), CohortSettings(label="group"), Services())
    kept = cohort.samples["class"].isin(CLASSES).to_numpy()
    values = normalise(cohort, NormaliseSettings()).matrix.compress(kept, axis=1)
    labels = (cohort.samples["class"][kept] == CLASSES[1]).to_numpy(int)
    patients = cohort.samples["patient"][kept].factorize()[0]
    folds = assign_folds(labels, patients, 5, np.random.default_rng(0))
    return Scaling.fit(values).apply(values), labels, folds


def measure(cell: Cell, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> Timing:
    max_genes = PANEL if cell.space == "panel" else None
    if max_genes:
        values = values[np.sort(np.argsort(-np.abs(next(moderated_t(values, labels))))[:POOL])]
    problem = Problem(np.asfortranarray(values.T), labels, folds, cell.classifier, max_genes)

    def search(rows: np.ndarray, selector: str, evaluations: int, seed: int) -> SearchResult:
        return run_search(
            rows,
            Classes(labels, np.array(CLASSES)),
            folds,
            selector=selector,
            classifier=cell.classifier,
            evaluations=evaluations,
            rng=np.random.default_rng(seed),
            max_genes=max_genes,
            loss="error",
            size_penalty=SIZE_PENALTY,
        )

    search(values[:200], "ga", 40, 0)  # Neither side is timed while it loads or compiles.
    problem.cost(np.arange(PANEL))
    ours, found = {}, {}
    for selector in OPTIMISERS:
        start = time.process_time()
        found[selector] = [search(values, selector, cell.evaluations, s) for s in range(cell.seeds)]
        ours[selector] = (time.process_time() - start) / (cell.evaluations * cell.seeds)

    if not cell.peers_search:
        positions = np.random.default_rng(0).random((cell.peer_evaluations, len(values)))
        start = time.process_time()
        for position in positions:
            problem.cost(problem.genes_at(position))
        each = (time.process_time() - start) / len(positions)
        return Timing(cell, ours, found, {"scikit-learn alone": dict.fromkeys(ours, each)}, {})

    meters = {name: run_mealpy(problem, name, cell.peer_evaluations) for name in OPTIMISERS}
    genetic = run_genetic(problem, cell.peer_evaluations)
    mafese = run_mafese(problem, min(cell.peer_evaluations, 100))
    peers = {
        "mealpy": {name: meter.seconds_each for name, meter in meters.items()},
        "mafese": dict.fromkeys(ours, mafese.seconds_each),
        "sklearn-genetic-opt": dict.fromkeys(ours, genetic.seconds_each),
    }
    costs = {name: meter.best_cost for name, meter in (meters | {"genetic": genetic}).items()}
    return Timing(cell, ours, found, peers, costs, genetic.remembered)


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def milliseconds(times: dict[str, float] | None) -> str:
    return f"{float(f'{1000 * geometric_mean(times.values()):.3g}'):,g}" if times else ""


def describe(timings: list[Timing], shape: tuple[int, ...]) -> str:
    names = [selector.upper() for selector in OPTIMISERS]
    peers = list(dict.fromkeys(peer for timing in timings for peer in timing.peers))
    times, ratios, work, costs = [], [], [], []
    for timing in timings:
        cell = timing.cell
        title = [cell.space, cell.classifier.upper()]
        speed_ups = [timing.speed_up(selector) for selector in OPTIMISERS]
        each = [milliseconds(t) for t in (timing.ours, *map(timing.peers.get, peers))]
        times.append([*title, *each, f"**{geometric_mean(speed_ups):.0f}x**"])
        ratios.append([*title, *(f"{ratio:.0f}" for ratio in speed_ups)])
        runs = [run for runs in timing.found.values() for run in runs]
        counts = np.sum([(run.scored, run.remembered, run.skipped) for run in runs], axis=0)
        budgets = [f"{cell.seeds} x {cell.evaluations:,}", f"{cell.peer_evaluations:,}"]
        tallies = [f"{count:,}" for count in counts]
        work.append([*title, budgets[0], *tallies, budgets[1], f"{timing.peer_remembered:,}"])
        if cell.peer_evaluations == cell.evaluations:
            ours = [fmean(run.cost for run in runs) for runs in timing.found.values()]
            theirs = [timing.peer_costs[selector] for selector in OPTIMISERS]
            for tool, row in ("genequorum", ours), ("mealpy", theirs):
                costs.append([title[1], tool, *(f"{cost:.3f}" for cost in [*row, fmean(row)])])
            genetic = f"{timing.peer_costs['genetic']:.3f}"
            row = [genetic if name == "GA" else "" for name in names]
            costs.append([title[1], "sklearn-genetic-opt", *row, ""])

    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    title = ["Space", "Fitness"]
    budgets = ["Our evaluations a selector", "Scored", "Remembered", "Skipped"]
    budgets += ["A peer's evaluations", "Remembered by sklearn-genetic-opt"]
    return "\n\n".join(
        [
            f"LUAD stage I against III-IV: {shape[1]} samples and {shape[0]:,} genes; a panel is "
            f"at most {PANEL} of the top {POOL}. One core, CPU time, the same 5 folds. The cost is "
            f"{1 - SIZE_PENALTY} x error + {SIZE_PENALTY} x share of genes kept. "
            f"{', '.join(f'{name} {version(name)}' for name in PACKAGES)}; "
            f"BLAS kernel {', '.join(sorted(blas))}; {32 * WIDTH}-bit vectors.",
            "Milliseconds an evaluation, as geometric means over the eight selectors. Our times "
            "include set-up and the peers' do not. mafese and sklearn-genetic-opt run their "
            "genetic algorithms (mafese for at most 100 evaluations), and those times stand for "
            "every selector. In the slowest cells only scikit-learn, which all three call, is "
            "timed, on random halves of the genes.",
            table([*title, "genequorum", *peers, "Speed-up"], times),
            "Speed-up over the fastest peer, by selector:",
            table([*title, *names], ratios),
            "The length of the runs, and what became of our evaluations over all selectors. A "
            "remembered subset counts as an evaluation on both sides, and takes almost no time.",
            table([*title, *budgets], work),
            "Cost reached in the panel space at equal evaluations; lower is better. Ours is the "
            "mean over its seeds, and a peer's is one run.",
            table(["Fitness", "Tool", *names, "Mean"], costs),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time searches against the peers.")
    parser.add_argument("folder", type=Path, help="the public data, with tcga_luad/")
    folder = parser.parse_args().folder
    values, labels, folds = load(folder)
    timings = []
    with threadpool_limits(1):
        for cell in CELLS:
            print(f"{cell.space} {cell.classifier}", file=sys.stderr)
            timings.append(measure(cell, values, labels, folds))
    print(describe(timings, values.shape), end="\n\n")
    survival_searches.main(folder)


if __name__ == "__main__":
    main()
