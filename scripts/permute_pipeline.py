from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.inference.pipeline_test import permuted_score
from genequorum.outcomes import load_comparison
from genequorum.study.recipe import Choosing, Folds

with job(snakemake):
    params = snakemake.params
    score = permuted_score(
        np.load(snakemake.input.matrix, mmap_mode="r"),
        load_comparison(snakemake.input.comparison),
        Choosing(**params.choosing),
        Folds(**params.recipe["folds"]),
        params.recipe["impute"],
        params.seed,
        int(snakemake.wildcards.part),
    )
    write_json(snakemake.output[0], score)
