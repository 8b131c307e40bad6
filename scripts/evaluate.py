from dataclasses import replace

from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.classes.comparisons import positive_of
from genequorum.classes.outcome import Classes
from genequorum.consensus.votes import load_ballots
from genequorum.evaluate.estimates import Evaluation
from genequorum.evaluate.predictions import save_predictions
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
    covariates, predictions = None, {}
    if params.covariates:  # few studies have any, and pandas is slow to import
        from genequorum.evaluate.covariates import read_covariates

        covariates = read_covariates(files.columns, params.covariates, comparison.columns)
    for estimate, first, step in params.tasks:
        part, folds = slice(first, None, step), comparison.folds
        if estimate == "held_out":
            predictions[estimate] = evaluation.held_out(folds, covariates, part)
        else:
            scored = apparent_folds(samples, folds, settings.apparent, settings.impute, seed)
            predictions[estimate] = evaluation.apparent(*scored, part)
    save_predictions(snakemake.output.predictions, predictions)
    write_json(
        snakemake.output.chosen,
        {"splits": evaluation.chosen, "correlations": extra.correlations.shares},
    )
