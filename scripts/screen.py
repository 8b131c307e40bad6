from harness import job

import numpy as np

from genequorum.artifacts import write_arrays
from genequorum.search.screen import screen_splits
from genequorum.splits.design import Design
from genequorum.study.recipe import Recipe

with job(snakemake):
    recipe = Recipe(**snakemake.params.recipe, search=snakemake.params.search)
    matrix = np.load(snakemake.input.matrix, mmap_mode="r")
    design = Design.load(snakemake.input.design)
    pools = screen_splits(matrix, design, recipe.search, recipe.folds.held_out, recipe.impute)
    write_arrays(snakemake.output[0], pools)
