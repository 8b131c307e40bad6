from dataclasses import replace

from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json, write_json
from genequorum.classes.build import compare_classes
from genequorum.search.screen import screen, settle
from genequorum.splits.build import candidate_genes
from genequorum.splits.units import Units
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
    matrix, record = np.load(files.matrix, mmap_mode="r"), read_json(files.record)
    comparison = replace(
        comparison, units=Units.of(matrix, record["logged"], params.shared, record)
    )
    samples, screened = comparison.samples(matrix), []
    for test in comparison.test_masks(folds.held_out):
        training = settle(samples.hold_out(test, recipe["impute"])[0])
        screened.append((screen(training).pool(params.pool), training.units.shared))
    comparison.save(snakemake.output.comparison)
    write_json(snakemake.output.pools, screened, indent=None)
