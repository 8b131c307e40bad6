from dataclasses import replace

from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json, write_json
from genequorum.cohort.covariates import read_covariates
from genequorum.outcomes.build import compare
from genequorum.search.screen import screen, settle
from genequorum.splits.build import units_of
from genequorum.splits.candidates import candidate_genes
from genequorum.study.recipe import Folds, Genes

with job(snakemake):
    files, params, recipe = snakemake.input, snakemake.params, snakemake.params.recipe
    table, genes, *external = map(pd.read_parquet, [files.samples, files.genes, *files.external])
    candidates = candidate_genes(genes, Genes(**recipe["genes"]), external)
    folds, matrix = Folds(**recipe["folds"]), np.load(files.matrix, mmap_mode="r")
    comparison = compare(
        table, params.classes, candidates, recipe["aliquots"], folds, params.seed, params.horizons
    )
    comparison = replace(
        comparison,
        units=units_of(table, comparison, matrix, read_json(files.record), params.shared),
        adjusting=read_covariates(files.columns, params.adjusting, comparison.columns),
    )
    samples, screened = comparison.samples(matrix), []
    for test in comparison.test_masks(folds.held_out):
        training = settle(samples.hold_out(test, recipe["impute"])[0])
        screened.append((screen(training).pool(params.pool), training.units.shared))
    comparison.save(snakemake.output.comparison)
    write_json(snakemake.output.pools, screened, indent=None)
