"""Our side of the search benchmarks, on LUAD stage I against III-IV.

python benchmarks/searches.py DATA times the kernels for this processor and for AVX2.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from cohorts import luad_source
from threadpoolctl import threadpool_limits

from genequorum.classes.moderated_t import moderated_t
from genequorum.classes.outcome import Classes
from genequorum.cohort.read import read_cohort
from genequorum.normalise.run import normalise
from genequorum.search.fitness.simd import WIDTH
from genequorum.search.run import SearchResult, run_search
from genequorum.splits.folds import assign_folds
from genequorum.splits.scaling import standardised
from genequorum.study.data import CohortSettings, NormaliseSettings
from genequorum.study.recipe import SELECTORS
from genequorum.study.remote import Services

POOL, PANEL, SIZE_PENALTY, RUNS = 500, 20, 0.01, 3
CLASSES = ["Stage I", "Stage III-IV"]
CELLS = [(space, name) for space in ("panel", "genome") for name in ("knn", "nb", "svm", "dt")]
HASWELL = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+popcnt,+sse4.2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
}


@dataclass(frozen=True)
class Clocked(Classes):
    """Notes the time at which each batch of subsets has been scored, and its best cost."""

    marks: list[tuple[float, float]] = field(default_factory=list)

    def subset_losses(self, values, *rest, **named):
        losses = super().subset_losses(values, *rest, **named)

        def clocked(masks, parents):
            found = losses(masks, parents)
            costs = (1 - SIZE_PENALTY) * np.array(found) + SIZE_PENALTY * masks.mean(axis=1)
            self.marks.append((time.process_time(), costs.min()))
            return found

        return clocked


@dataclass(frozen=True)
class Problem:
    values: np.ndarray  # standardised log-CPM, genes x samples
    labels: np.ndarray
    folds: np.ndarray
    classifier: str
    max_genes: int | None

    @property
    def evaluations(self) -> int:
        return 50 if self.classifier == "dt" and not self.max_genes else 1000

    def search(self, selector: str, seed: int, evaluations=None, outcome=None) -> SearchResult:
        return run_search(
            self.values,
            outcome or Classes(self.labels, np.array(CLASSES)),
            self.folds,
            selector=selector,
            classifier=self.classifier,
            evaluations=evaluations or self.evaluations,
            rng=np.random.default_rng(seed),
            max_genes=self.max_genes,
            loss="error",
            size_penalty=SIZE_PENALTY,
        )

    def seconds_each(self, seed: int) -> float:
        """For a new subset, with set-up included, as the geometric mean over the selectors."""
        self.search("ga", 0, 20)  # Neither side is timed while it loads or compiles.
        times = []
        for selector in SELECTORS:
            start = time.process_time()
            scored = self.search(selector, seed).scored
            times.append((time.process_time() - start) / scored)
        return geometric_mean(times)

    def progress(self, selector: str, evaluations: int) -> list[tuple[float, float]]:
        """Seconds since the start, and costs."""
        outcome, start = Clocked(self.labels, np.array(CLASSES)), time.process_time()
        self.search(selector, 0, evaluations, outcome)
        return [(when - start, cost) for when, cost in outcome.marks]


def problems(folder: Path) -> dict[tuple[str, str], Problem]:
    cohort = read_cohort(luad_source(folder), CohortSettings(label="group"), Services())
    kept = cohort.samples["class"].isin(CLASSES).to_numpy()
    values = standardised(normalise(cohort, NormaliseSettings()).matrix.compress(kept, axis=1))
    labels = (cohort.samples["class"][kept] == CLASSES[1]).to_numpy(int)
    patients = cohort.samples["patient"][kept].factorize()[0]
    folds = assign_folds(labels, patients, 5, np.random.default_rng(0))
    pool = values[np.sort(np.argsort(-np.abs(next(moderated_t(values, labels))))[:POOL])]
    return {
        (space, name): Problem(pool, labels, folds, name, PANEL)
        if space == "panel"
        else Problem(values, labels, folds, name, None)
        for space, name in CELLS
    }


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def time_kernels(folder: Path) -> list[float]:
    with threadpool_limits(1):
        return [
            median(own.seconds_each(seed) for seed in range(RUNS if own.max_genes else 1))
            for own in problems(folder).values()
        ]


if __name__ == "__main__":
    own = time_kernels(Path(sys.argv[1]))
    if "NUMBA_CPU_NAME" in os.environ:
        assert WIDTH == 8
        sys.exit(print(json.dumps(own)))
    narrow = json.loads(subprocess.check_output(sys.orig_argv, env=os.environ | HASWELL))
    rows = [
        [space, name.upper(), rounded(1000 * wide), rounded(1000 * slow), f"{slow / wide:.2f}"]
        for (space, name), wide, slow in zip(CELLS, own, narrow, strict=True)
    ]
    print(table(["Space", "Fitness", f"{32 * WIDTH}-bit, ms", "AVX2, ms", "Ratio"], rows))
