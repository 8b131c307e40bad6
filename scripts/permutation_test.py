from dataclasses import asdict

from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.evidence.permutation import permutation_test
from genequorum.splits.design import Design

with job(snakemake):
    design, params = Design.load(snakemake.input.design), snakemake.params
    data = design.data(np.load(snakemake.input.matrix, mmap_mode="r"))
    test = permutation_test(data, design.batches, params.permutations, params.impute, params.seed)
    write_json(snakemake.output[0], asdict(test))
