from harness import job

import numpy as np
import pandas as pd

from genequorum.artifacts import write_json
from genequorum.evaluate.baselines import apparent_baselines, held_out_baselines
from genequorum.evaluate.covariates import encode_covariates
from genequorum.evaluate.estimates import load_panels
from genequorum.splits.design import Design
from genequorum.study.recipe import Recipe

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    design, recipe = Design.load(files.design), Recipe(**params.recipe)
    data, panels = design.data(np.load(files.matrix, mmap_mode="r")), load_panels([files.panels])
    settings = (recipe, params.seed, slice(*params.part))
    if snakemake.wildcards.estimate == "held_out":
        columns = pd.read_parquet(files.columns)[params.covariates].iloc[design.samples]
        clinical = encode_covariates(columns) if params.covariates else None
        predictions, details = held_out_baselines(data, design, panels, clinical, *settings)
    else:
        predictions, correlations = apparent_baselines(data, design, panels[0], *settings)
        details = {"correlation": correlations.shares} if correlations else {}
    predictions.save(snakemake.output.predictions)
    write_json(snakemake.output.details, details)
