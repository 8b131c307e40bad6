"""Time whole searches against the peers, on LUAD stage I against III-IV. Prints Markdown.

make bench DATA=FOLDER
"""

import sys
import time
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, geometric_mean, median

import numpy as np
import survival_searches
from peer_searches import OPTIMISERS, Refitted, run_genetic, run_mafese, run_mealpy
from searches import RUNS, Problem, problems, rounded, table
from threadpoolctl import threadpool_limits

PACKAGES = ["numpy", "numba", "scikit-learn", "mealpy", "mafese", "sklearn-genetic-opt"]
PEERS = ["mealpy", "mafese", "sklearn-genetic-opt", "scikit-learn alone"]
# How many evaluations time a peer, and how many each side gets in a race.
TIMED = {"knn": (60, 10), "nb": (60, 10), "svm": (30, 4), "dt": (30, 2)}
RACED = {"knn": 1000, "nb": 1000, "svm": 300, "dt": 300}


def peer_seconds(problem: Problem, seed: int) -> dict[str, float]:
    """For a new subset. Where each takes seconds, only scikit-learn, which all call, is timed."""
    theirs, budget = Refitted(problem), TIMED[problem.classifier][not problem.max_genes]
    theirs.cost(np.arange(20))
    if budget < 10:
        positions = np.random.default_rng(seed).random((budget, len(problem.values)))
        start = time.process_time()
        for position in positions:
            theirs.cost(theirs.genes_at(position))
        return {PEERS[3]: (time.process_time() - start) / budget}
    meters = [run_mealpy(theirs, name, budget, seed) for name in OPTIMISERS]
    return {
        PEERS[0]: geometric_mean(meter.seconds_each for meter in meters),
        PEERS[1]: run_mafese(theirs, budget, seed).seconds_each,
        PEERS[2]: run_genetic(theirs, budget, seed).seconds_each,
    }


def speed(problem: Problem) -> list[str]:
    runs = [(problem.seconds_each(seed), peer_seconds(problem, seed)) for seed in range(RUNS)]
    ratios = sorted(min(theirs.values()) / ours for ours, theirs in runs)
    times = [[ours for ours, _ in runs]]
    times += [[theirs[peer] for _, theirs in runs if peer in theirs] for peer in PEERS]
    cells = [rounded(1000 * median(own)) if own else "" for own in times]
    return [*cells, f"**{median(ratios):,.0f}x**", f"{ratios[0]:,.0f} to {ratios[-1]:,.0f}"]


def race(problem: Problem) -> list[list[str]]:
    """Each pair of searches runs to the lowest cost that both reach."""
    theirs, budget, rows = Refitted(problem), RACED[problem.classifier], []
    entries = {
        PEERS[0]: {name: run_mealpy(theirs, name, budget, 0) for name in OPTIMISERS},
        PEERS[1]: {"ga": run_mafese(theirs, budget, 0)},
        PEERS[2]: {"ga": run_genetic(theirs, budget, 0)},
    }
    for peer, meters in entries.items():
        bests, times = [], []
        for selector, meter in meters.items():
            both = (problem.progress(selector, budget), meter.marks)
            bests.append([min(cost for _, cost in own) for own in both])
            goal = max(bests[-1]) + 1e-9
            times.append([next(when for when, cost in own if cost <= goal) for own in both])
        costs = [f"{fmean(own):.3f}" for own in zip(*bests, strict=True)]
        ours, slow = np.mean(times, axis=0)
        rows.append([peer, *costs, rounded(ours), rounded(slow), f"{slow / ours:,.0f}x"])
    return rows


def main(folder: Path) -> None:
    cells = problems(folder)
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES), end="\n\n")
    with threadpool_limits(1):
        rows = [[space, name.upper(), *speed(own)] for (space, name), own in cells.items()]
        print(f"Milliseconds for a new subset, as the median of {RUNS} runs:\n")
        print(table(["Space", "Fitness", "Ours", *PEERS, "Speed-up", "Range"], rows), flush=True)
        rows = [[name.upper(), *row] for name in RACED for row in race(cells["panel", name])]
        print("\nThe best cost at an equal budget, and seconds to the best that both reach:\n")
        header = ["Fitness", "Peer", "Our cost", "Its cost", "Our time", "Its time", "Speed-up"]
        print(table(header, rows), end="\n\n")
    survival_searches.main(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
