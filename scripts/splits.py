from harness import job

import pandas as pd

from genequorum.artifacts import read_arrays
from genequorum.splits.build import build_design, candidate_genes
from genequorum.study.recipe import Recipe

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    recipe = Recipe(**params.recipe)
    outside = [pd.read_parquet(path) for path in files.outside]
    design = build_design(
        pd.read_parquet(files.samples),
        read_arrays(files.groups)["groups"],
        params.classes,
        candidate_genes(pd.read_parquet(files.genes), recipe.genes, outside),
        recipe.aliquots,
        recipe.folds,
        params.seed,
    )
    design.save(snakemake.output[0])
