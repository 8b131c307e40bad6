"""The families of public cohorts, read as a study with `cohorts` reads them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.cohort.read import read_training
from genequorum.normalise.join import normalise_all
from genequorum.outcomes.build import compare
from genequorum.splits.build import units_of, with_groups
from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.missing import with_medians
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Folds
from genequorum.study.schema import Study

SIZES, SEED = (4, 10, 20), 0


def read_together(folder: Path, **outcome: str) -> Samples:
    entries = {}
    for path in sorted(folder.glob("*.expression.parquet")):
        table = path.with_name(path.name.replace("expression.parquet", "samples.tsv"))
        entries[path.name.partition(".")[0]] = {"source": {"expression": path, "samples": table}}
    study = Study(cohorts=entries, cohort=outcome)
    cohort = read_training(study.training(), study.services)
    normalised = normalise_all(cohort, dict.fromkeys(entries, study.normalise))
    table, genes = (
        with_groups(cohort.samples, normalised.matrix, False),
        np.arange(len(normalised.genes)),
    )
    comparison = compare(table, cohort.classes, (genes, genes[:0]), "earliest", Folds(), SEED)
    units = units_of(table, comparison, normalised.matrix, normalised.summary, None)
    return replace(comparison, units=units).samples(normalised.matrix)


def for_peers(samples: Samples) -> np.ndarray:
    """Samples x genes, with each cohort's gaps filled."""
    values = samples.values.astype(float)
    for own in cohort_masks(samples.cohorts):
        values[:, own] = with_medians(values[:, own])
    return values.T


def show(rows: list[tuple]) -> None:
    table = pd.DataFrame(rows, columns=["measure", "family", "method", "genes", "value"])
    for name, own in table.groupby("measure", sort=False):
        means = own.pivot_table("value", ["method", "genes"], "family", sort=False)
        means["mean"] = means.mean(axis=1)  # each family weighs the same
        cells = means.map("{:.3f}".format).groupby("method", sort=False).agg(" / ".join)
        print(f"{name}, at {' / '.join(map(str, SIZES))} genes\n\n{cells.to_markdown()}\n")
