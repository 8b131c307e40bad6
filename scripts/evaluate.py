from harness import job

import numpy as np

from genequorum.consensus.votes import load_ballots
from genequorum.evaluate.estimates import apparent_estimate, held_out_estimate, save_panels
from genequorum.splits.design import Design
from genequorum.study.recipe import Recipe

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    design = Design.load(files.design)
    data = design.data(np.load(files.matrix, mmap_mode="r"))
    estimate = (
        held_out_estimate if snakemake.wildcards.estimate == "held_out" else apparent_estimate
    )
    ballots = load_ballots(files.ballots)
    recipe, part = Recipe(**params.recipe), slice(*params.part)
    predictions, panels = estimate(data, design, ballots, recipe, params.seed, part)
    predictions.save(snakemake.output.predictions)
    save_panels(snakemake.output.panels, panels)
