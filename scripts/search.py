from harness import job

import numpy as np

from genequorum.artifacts import read_arrays
from genequorum.search.job import run_job, save_selections
from genequorum.splits.design import Design
from genequorum.study.recipe import Search

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    selections = run_job(
        np.load(files.matrix, mmap_mode="r"),
        Design.load(files.design),
        read_arrays(files.pools)["pools"],
        Search(**params.search),
        params.impute,
        params.seed,
        params.chunk,
    )
    save_selections(snakemake.output[0], selections)
