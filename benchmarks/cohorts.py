"""The cohorts of the panel-quality benchmark: real ones from the public data, and simulated."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from genequorum.classes.outcome import Classes
from genequorum.cohort.read import read_cohort
from genequorum.normalise.run import normalise
from genequorum.outcomes.build import compare
from genequorum.splits.build import with_groups
from genequorum.splits.candidates import candidate_genes
from genequorum.splits.folds import draw_folds
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units
from genequorum.study.data import CohortSettings, NormaliseSettings, Source
from genequorum.study.recipe import Folds, Genes
from genequorum.study.remote import Services

ARRAYS = ("alon", "golub", "khan", "pomeroy", "Prostate_GE", "shipp", "su")
STAGES = (("I", "II"), ("I", "III-IV"), ("II", "III-IV"))
Case = tuple[str, Samples, np.ndarray]  # with its outer folds


def luad_source(data: Path) -> Source:
    folder = data / "tcga_luad"
    return Source(
        expression=folder / "counts.tsv.gz",
        samples=folder / "samples.tsv",
        genes=folder / "genes.tsv.gz",
    )


def cases_of(source: Source, label: str, comparisons: dict, seed: int) -> Iterator[Case]:
    cohort = read_cohort(source, CohortSettings(label=label), Services())
    normalised = normalise(cohort, NormaliseSettings())
    table = with_groups(cohort.samples, normalised.matrix, declared=False)
    genes = candidate_genes(normalised.genes, Genes(), [])
    for name, members in comparisons.items():
        members = members or cohort.classes
        comparison = compare(table, members, genes, "earliest", Folds(), seed)
        units = Units.of([normalised.matrix], [normalised.summary], None)
        yield name, replace(comparison, units=units).samples(normalised.matrix), comparison.folds


def real_cases(data: Path, seed: int = 0) -> Iterator[Case]:
    """The airway set is left out: it has four donors."""
    for name in ARRAYS:
        source = Source(expression=data / "benchmarks" / f"{name}.csv.gz")
        yield from cases_of(source, "label", {name: None}, seed)
    for name, stem, table, label in (
        ("colorectal", "geo/GSE4183_GSE8671_barcode_z", "expr", "label"),
        ("pickrell sex", "benchmarks/pickrell_montgomery", "counts", "gender"),
    ):
        source = Source(
            expression=data / f"{stem}.{table}.tsv.gz", samples=data / f"{stem}.samples.tsv"
        )
        yield from cases_of(source, label, {name: None}, seed)
    pairs = {f"LUAD {a} v {b}": [f"Stage {a}", f"Stage {b}"] for a, b in STAGES}
    yield from cases_of(luad_source(data), "group", pairs, seed)


def simulate(kind: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels = (np.arange(120) < (18 if kind == "imbalance" else 60)).astype(np.int64)
    values = rng.normal(size=(3000, 120))
    if kind == "correlated blocks":
        values = 0.7 * values + 0.7 * np.repeat(rng.normal(size=(60, 120)), 50, axis=0)
        values[:500:50] += 0.8 * labels
    elif kind == "redundant markers":
        # Forty copies of one marker crowd out five weaker, independent ones.
        values[:40] = 0.4 * values[:40] + rng.normal(size=120) + 1.1 * labels
        values[40:45] += 0.8 * labels
    elif kind == "interactions":
        # Each pair shares noise, so its difference says far more than either gene.
        shared = np.repeat(rng.normal(size=(4, 120)), 2, axis=0)
        values[:8] = 0.45 * values[:8] + 0.9 * shared + 0.3 * np.tile([[1], [-1]], (4, 1)) * labels
        values[:8:2] += 0.3 * labels
    else:
        values[:10] += 1.0 * labels
    return values.astype(np.float32), labels


def simulated_cases(seed: int = 0) -> Iterator[Case]:
    for kind in ("correlated blocks", "redundant markers", "interactions", "imbalance"):
        values, labels = simulate(kind, np.random.default_rng(seed))
        samples = Samples.of(values, Classes(labels, np.array(["a", "b"])), units=Units(None))
        yield (
            kind,
            samples,
            draw_folds(labels, samples.groups, Folds().count, Folds().repeats, seed),
        )
