from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.classes.outcome import Classes
from genequorum.inference.permutation import permutation_test
from genequorum.splits.comparison import Comparison

with job(snakemake):
    comparison, params = Comparison.load(snakemake.input.comparison, Classes), snakemake.params
    samples = comparison.samples(np.load(snakemake.input.matrix, mmap_mode="r"))
    test = permutation_test(samples, comparison.batches, params.permutations, params.seed)
    write_json(snakemake.output[0], vars(test))
