from dataclasses import replace

from harness import job

import numpy as np

from genequorum.artifacts import write_json
from genequorum.classes.outcome import Classes
from genequorum.consensus.votes import load_ballots
from genequorum.evaluate.estimates import Evaluation
from genequorum.evaluate.predictions import save_predictions
from genequorum.outcomes import load_comparison
from genequorum.protocols.extras import PaperMethods
from genequorum.protocols.leaks import apparent_folds
from genequorum.study.recipe import Scoring

with job(snakemake):
    files, params, seed = snakemake.input, snakemake.params, snakemake.params.seed
    comparison, settings = load_comparison(files.comparison), Scoring(**params.scoring)
    if isinstance(comparison.outcome, Classes):
        outcome = comparison.outcome.with_positive(params.positive, settings.operating_point)
        comparison = replace(comparison, outcome=outcome)
    matrix, extra = np.load(files.matrix, mmap_mode="r"), PaperMethods(settings, seed)
    samples, ballots = comparison.samples(matrix), load_ballots(files.ballots)
    evaluation = Evaluation(samples, comparison.forced, ballots, settings, seed, extra)
    rivals, predictions = None, {}
    if params.covariates or settings.baselines.signatures:  # pandas is slow to import
        from genequorum.workflow.rivals import load_rivals

        rivals = load_rivals(comparison, matrix, params.covariates, settings.baselines, files)
    for estimate, first, step in params.tasks:
        part, folds = slice(first, None, step), comparison.folds
        if estimate == "held_out":
            predictions[estimate] = evaluation.held_out(folds, rivals, part)
        else:
            scored = apparent_folds(samples, folds, settings.apparent, settings.impute, seed)
            predictions[estimate] = evaluation.apparent(*scored, part)
    save_predictions(snakemake.output.predictions, predictions)
    write_json(
        snakemake.output.chosen,
        {"splits": evaluation.chosen, "correlations": extra.correlations.shares},
    )
