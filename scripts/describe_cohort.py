from pathlib import Path

from harness import job, save_tables

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.evidence.outlying_batches import outlying_batches
from genequorum.report.cohort_tables import class_sizes, left_out
from genequorum.report.figures.cohort import normalisation, overview
from genequorum.report.figures.style import save_figures

with job(snakemake):
    cohort = Cohort.load(Path(snakemake.input.cohort[0]).parent)
    matrix, samples = np.load(snakemake.input.matrix, mmap_mode="r"), cohort.samples
    labels = pd.Index(cohort.classes).get_indexer(samples["class"])
    tables = {
        "cohort_classes": class_sizes(samples, cohort.classes),
        "dropped": left_out(samples, cohort.dropped, snakemake.params.one_aliquot),
        "outlying_batches": outlying_batches(matrix, samples),
    }
    figures = {
        "normalisation": normalisation(
            pd.read_parquet(snakemake.input.checks), labels, cohort.classes
        ),
        "pca": overview(matrix, samples, labels, cohort.classes, tables["outlying_batches"]),
    }
    save_tables(snakemake.output.tables, tables)
    save_figures(Path(snakemake.output.figures), figures)
