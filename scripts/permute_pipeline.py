from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.classes.outcome import Classes
from genequorum.inference.pipeline_test import permuted_score
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Choosing, Folds

with job(snakemake):
    params = snakemake.params
    score = permuted_score(
        np.load(snakemake.input.matrix, mmap_mode="r"),
        Comparison.load(snakemake.input.comparison, Classes),
        Choosing(**params.choosing),
        Folds(**params.recipe["folds"]),
        params.recipe["impute"],
        params.seed,
        int(snakemake.wildcards.part),
    )
    write_json(snakemake.output[0], score)
