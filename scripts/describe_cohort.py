from pathlib import Path

from harness import job

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.inference.outlying_batches import outlying_batches
from genequorum.report.figures.cohort import normalisation, overview
from genequorum.report.figures.style import save_figures
from genequorum.results.cohort import class_sizes, left_out
from genequorum.results.components import principal_components
from genequorum.results.load import write_tables
from genequorum.splits.cohorts import standardised_in

with job(snakemake):
    cohort = Cohort.load(Path(snakemake.input.cohort[0]).parent)
    matrix, samples = (
        np.load(snakemake.input.matrix, mmap_mode="r"),
        pd.read_parquet(snakemake.input.samples),
    )
    # With several cohorts, those are what the figures must tell apart.
    names, key = (list(cohort.parts), "cohort") if cohort.parts else (cohort.classes, "class")
    labels = pd.Index(names).get_indexer(samples[key])
    outlying = outlying_batches(
        standardised_in(matrix, labels) if cohort.parts else matrix, samples
    )
    tables = {
        "cohort_classes": class_sizes(samples, cohort.classes),
        "dropped": left_out(samples, cohort.dropped, snakemake.params.one_aliquot),
        "outlying_batches": outlying,
    }
    figures = {
        "normalisation": normalisation(samples, labels, names),
        "pca": overview(principal_components(matrix), samples, labels, names, outlying),
    }
    write_tables(Path(), tables)
    save_figures(Path(snakemake.output.figures), figures)
