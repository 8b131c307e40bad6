from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import write_arrays
from genequorum.classes.build import compare_classes
from genequorum.search.screen import screen_pool
from genequorum.splits.build import candidate_genes
from genequorum.study.recipe import Folds, Genes

with job(snakemake):
    files, params, recipe = snakemake.input, snakemake.params, snakemake.params.recipe
    table, genes, *external = map(pd.read_parquet, [files.samples, files.genes, *files.external])
    candidates, folds = (
        candidate_genes(genes, Genes(**recipe["genes"]), external),
        Folds(**recipe["folds"]),
    )
    comparison = compare_classes(
        table, params.classes, candidates, recipe["aliquots"], folds, params.seed
    )
    samples = comparison.samples(np.load(files.matrix, mmap_mode="r"))
    splits = (
        samples.hold_out(test, recipe["impute"])[0]
        for test in comparison.test_masks(folds.held_out)
    )
    pools, strengths = zip(*(screen_pool(own, params.pool) for own in splits), strict=True)
    comparison.save(snakemake.output.comparison)
    write_arrays(snakemake.output.pools, {"pools": pools, "strengths": strengths})
