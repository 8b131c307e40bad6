from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import write_arrays
from genequorum.splits.build import cohort_groups

with job(snakemake):
    groups = cohort_groups(
        np.load(snakemake.input.matrix), pd.read_parquet(snakemake.input.samples)
    )
    write_arrays(snakemake.output[0], {"groups": groups})
