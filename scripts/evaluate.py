from dataclasses import replace

from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.classes.comparisons import positive_of
from genequorum.classes.outcome import Classes
from genequorum.consensus.votes import load_ballots
from genequorum.evaluate.estimates import Evaluation
from genequorum.protocols.extras import PaperMethods
from genequorum.protocols.leaks import apparent_folds
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Scoring

with job(snakemake):
    files, params, seed = snakemake.input, snakemake.params, snakemake.params.seed
    comparison, settings = Comparison.load(files.comparison, Classes), Scoring(**params.scoring)
    positive = positive_of(comparison.outcome.names.tolist(), params.positive)
    comparison = replace(
        comparison, outcome=comparison.outcome.aiming_at(settings.operating_point, positive)
    )
    samples, extra = (
        comparison.samples(np.load(files.matrix, mmap_mode="r")),
        PaperMethods(settings, seed),
    )
    evaluation = Evaluation(
        samples, comparison.forced, load_ballots(files.ballots), settings, seed, extra
    )
    part, covariates = slice(int(snakemake.wildcards.part), None, params.parts), None
    if snakemake.wildcards.estimate == "apparent":
        scored = apparent_folds(samples, comparison.folds, settings.apparent, settings.impute, seed)
        predictions = evaluation.apparent(*scored, part)
    else:
        if params.covariates:  # few studies have any, and pandas is slow to import
            from genequorum.evaluate.covariates import read_covariates

            covariates = read_covariates(files.columns, params.covariates, comparison.columns)
        predictions = evaluation.held_out(comparison.folds, covariates, part)
    predictions.save(snakemake.output.predictions)
    write_json(
        snakemake.output.chosen,
        {"splits": evaluation.chosen, "correlations": extra.correlations.shares},
    )
