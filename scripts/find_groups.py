import numpy as np
import pandas as pd
from harness import job

from genequorum.artifacts import write_arrays
from genequorum.splits.groups import find_groups

with job(snakemake):
    samples = pd.read_parquet(snakemake.input.samples)
    patients, classes = (samples[name].to_numpy(dtype=str) for name in ("patient", "class"))
    groups = find_groups(np.load(snakemake.input.matrix), patients, classes)
    write_arrays(snakemake.output[0], {"groups": groups})
