from pathlib import Path

from harness import job

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.inference.outlying_batches import outlying_batches
from genequorum.report.figures.cohort import cohort_figures
from genequorum.report.figures.plot import save_figures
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
    samples["left_out"] = (samples["replicate"] != "") & bool(snakemake.params.one_aliquot)
    # With several cohorts, those are what the figures must tell apart.
    names, key = (list(cohort.parts), "cohort") if cohort.parts else (cohort.classes, "class")
    labels = pd.Index(names).get_indexer(samples[key])
    outlying = outlying_batches(
        standardised_in(matrix, labels) if cohort.parts else matrix, samples
    )
    kept = samples[~samples["left_out"] | snakemake.params.all_aliquots]
    tables = {
        "cohort_classes": class_sizes(kept, cohort.classes),
        "dropped": left_out(samples, cohort.dropped, snakemake.params.one_aliquot),
        "outlying_batches": outlying,
    }
    write_tables(Path(), tables)
    placed = samples.reset_index().join(principal_components(matrix))
    figures = cohort_figures(placed, key, names, outlying)
    save_figures(Path(snakemake.output.figures), figures, "All samples")
