"""Models of clinical covariates, alone or together with the panel's score."""

from dataclasses import replace

import numpy as np

from genequorum.model.model import Model
from genequorum.model.tuning import RIDGE, Tuning, fit_model
from genequorum.splits.cohorts import aligned
from genequorum.splits.samples import Samples

# Few features, none of them chosen on these samples, need less shrinking than a panel's genes.
CLINICAL = {"penalty": 20.0}


def fit_clinical(training: Samples, features: np.ndarray) -> Model:
    """Calibrated on its own samples, which so few features hardly overfit."""
    known = training.with_features(features)
    model = fit_model(known, RIDGE, Tuning(len(features), chosen=CLINICAL), seed=0)
    scores = model.scores(aligned(known.values, known.outcome))
    return replace(model, calibration=known.outcome.calibrate(True, scores))
