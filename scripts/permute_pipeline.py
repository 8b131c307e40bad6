from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.evidence.pipeline_test import permuted_auc
from genequorum.splits.design import Design
from genequorum.study.recipe import Recipe

with job(snakemake):
    design, params = Design.load(snakemake.input.design), snakemake.params
    data = design.data(np.load(snakemake.input.matrix, mmap_mode="r"))
    number = int(snakemake.wildcards.chunk)
    auc = permuted_auc(data, design, Recipe(**params.recipe), params.seed, number)
    write_json(snakemake.output[0], auc)
