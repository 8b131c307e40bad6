"""A seeded, simulated count cohort with planted genes, for the demo and the tests."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.artifacts import write_text, write_tsv

CLASSES = ("Healthy", "Early", "Late")
PLANTED_PER_STEP = 8
SET_SIZE = 25


@dataclass(frozen=True)
class Simulation:
    counts: pd.DataFrame
    samples: pd.DataFrame
    planted: dict[str, list[str]]
    """The genes that change in tumours, and those that change from early to late."""
    gene_sets: dict[str, list[str]]

    def save(self, folder: Path) -> None:
        write_tsv(folder / "counts.tsv", self.counts.reset_index())
        write_tsv(folder / "samples.tsv", self.samples)
        rows = ("\t".join([name, "simulated", *genes]) for name, genes in self.gene_sets.items())
        write_text(folder / "gene_sets.gmt", "\n".join(rows) + "\n")


def simulate_cohort(
    patients: int = 100, genes: int = 2000, effect: float = 1.0, seed: int = 0
) -> Simulation:
    """Each patient has a tumour, and two in five a healthy sample too. `effect` is in log2."""
    rng = np.random.default_rng(seed)
    paired = rng.permutation(patients)[: 2 * patients // 5]
    owner = np.concatenate([paired, np.arange(patients)])
    labels = np.concatenate([np.zeros(len(paired), dtype=int), 1 + np.arange(patients) % 2])
    names = np.array([f"SIM{number:04d}" for number in range(1, genes + 1)])
    planted = rng.choice(genes, (2, PLANTED_PER_STEP), replace=False)

    level = rng.normal(6, 2, genes)
    level[planted] = rng.normal(7, 1, planted.shape)
    logs = level[:, None] + rng.normal(0, 0.55, (genes, len(owner)))
    logs += rng.normal(0, 0.3, (genes, patients))[:, owner]
    logs += rng.normal(0, 0.12, (genes, 5)) @ rng.normal(size=(5, len(owner)))  # co-expression
    for step, rows in enumerate(planted):
        logs[rows] += effect * rng.choice([-1, 1], (len(rows), 1)) * (labels > step)
    counts = rng.poisson(2**logs * rng.lognormal(0, 0.2, len(owner)))

    ids = [f"P{p + 1:03d}-{'T' if label else 'N'}" for p, label in zip(owner, labels, strict=True)]
    samples = {"sample": ids, "group": np.array(CLASSES)[labels], "patient": [s[:-2] for s in ids]}
    truth = {"tumour": names[planted[0]].tolist(), "stage": names[planted[1]].tolist()}
    draws = (rng.choice(names, SET_SIZE, replace=False).tolist() for _ in range(42))
    sets = {
        f"Simulated {step} pathway": sorted({*own, *next(draws)}) for step, own in truth.items()
    }
    sets |= {f"Simulated random set {number}": own for number, own in enumerate(draws, 1)}
    table = pd.DataFrame(counts, index=pd.Index(names, name="gene"), columns=ids)
    return Simulation(table, pd.DataFrame(samples), truth, sets)
