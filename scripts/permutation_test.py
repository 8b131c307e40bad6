from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.inference.permutation import permutation_test
from genequorum.outcomes import load_comparison

with job(snakemake):
    comparison, params = load_comparison(snakemake.input.comparison), snakemake.params
    samples = comparison.samples(np.load(snakemake.input.matrix, mmap_mode="r"))
    test = permutation_test(samples, comparison.batches, params.permutations, params.seed)
    write_json(snakemake.output[0], vars(test))
