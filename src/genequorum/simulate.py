"""A seeded, simulated count cohort with planted genes, for the demo, the guides and the tests.

`python -m genequorum.simulate FOLDER` writes the files that the guides in docs/ use.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.artifacts import write_text, write_tsv

CLASSES = ("Healthy", "Early", "Late")
PLANTED_PER_STEP = 8
SET_SIZE = 25
EXAMPLE_PATIENTS = {"training": 80, "new": 20, "bridge": 6, "qpcr": 24, "array": 40, "seq": 40}
FOLLOW_UP_DAYS = 1825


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


def with_clinical(samples: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Late tumours come at a higher age, and both shorten survival. Healthy tissue has neither."""
    late = (samples["group"] == "Late").to_numpy()
    age = rng.normal(60 + 5 * late, 8).round()
    days = np.ceil(rng.exponential(8000 * np.exp(-3 * late - 0.05 * (age - 60))))
    clinical = {
        "age": age,
        "os_days": np.minimum(days, FOLLOW_UP_DAYS),
        "os_event": days <= FOLLOW_UP_DAYS,
    }
    return samples.join(pd.DataFrame(clinical, dtype="Int64")[samples["group"] != "Healthy"])


def qpcr_export(ct: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each well, and two wells for each sample and gene."""
    loaded = (ct + rng.normal(0, 1, ct.shape[1])).rename_axis("Target Name")
    wells = loaded.reset_index().melt("Target Name", var_name="Sample Name", value_name="Ct")
    wells = wells.loc[wells.index.repeat(2), ["Sample Name", "Target Name", "Ct"]]
    return wells.assign(Ct=rng.normal(wells["Ct"], 0.15).round(2))


def example_tables(seed: int = 0) -> dict[str, pd.DataFrame]:
    """One simulated disease, in groups of patients that are measured on different platforms."""
    cohort = simulate_cohort(sum(EXAMPLE_PATIENTS.values()), genes=300, effect=0.8, seed=seed)
    rng = np.random.default_rng([seed, 1])
    everyone = with_clinical(cohort.samples, rng)
    parts = np.repeat(list(EXAMPLE_PATIENTS), list(EXAMPLE_PATIENTS.values()))
    part = parts[everyone["patient"].str[1:].astype(int) - 1]
    kept = (part == "training") | (everyone["group"] != "Healthy")
    samples = {name: everyone[kept & (part == name)] for name in EXAMPLE_PATIENTS}
    counts = {name: cohort.counts[own["sample"].tolist()] for name, own in samples.items()}

    # Each platform measures each gene with an efficiency of its own.
    array, qpcr, seq = rng.normal(0, 1, (3, len(cohort.counts), 1))
    return {
        "counts": counts["training"].reset_index(),
        "samples": samples["training"],
        "new_counts": counts["new"].reset_index(),
        "bridge_ct": qpcr_export(32 - qpcr - np.log2(counts["bridge"] + 1), rng),
        "qpcr_ct": qpcr_export(32 - qpcr - np.log2(counts["qpcr"] + 1), rng),
        "array_log2": (np.log2(counts["array"] + 1) + array + 2).round(3).reset_index(),
        "seq_counts": (counts["seq"] * 2**seq).round().astype(int).reset_index(),
    } | {f"{name}_samples": own for name, own in samples.items() if name != "training"}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m genequorum.simulate", description="Write the guides' simulated files."
    )
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    folder = parser.parse_args().folder
    if folder.exists():
        parser.error(f"{folder} exists already. Name a new folder.")
    for name, table in example_tables().items():
        write_tsv(folder / f"{name}.tsv", table)
    print(f"Wrote simulated data to {folder}")


if __name__ == "__main__":
    main()
