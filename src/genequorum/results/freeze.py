"""Fit the delivered panel on all samples, and keep all that prediction needs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genequorum.evaluate.methods import RAW
from genequorum.inference.verdicts import CHANCE, Verdict
from genequorum.model.card import write_card
from genequorum.model.frozen import FORMAT, FrozenModel, pack
from genequorum.model.likeness import training_limits
from genequorum.model.tuning import Tuning, fit_model
from genequorum.provenance import versions
from genequorum.results.findings import Findings
from genequorum.seeds import derive_seed
from genequorum.splits.comparison import ALL_SAMPLES

REPORTED = ("auc", "accuracy", "balanced_accuracy")


def freeze(
    findings: Findings, verdict: Verdict, metrics: pd.DataFrame, seed: int, about: Mapping[str, Any]
) -> FrozenModel:
    """`about` holds the fields that describe the study and its normalisation."""
    panel, final, outcome = findings.panel, findings.recipe.final, findings.outcome
    held_out = findings.predictions["held_out"].of(RAW).scores
    calibration = outcome.calibrate(final.model if len(panel) else "ridge", held_out)
    tuning = Tuning(len(panel), calibration, findings.chosen[ALL_SAMPLES]["tuning"])
    own_seed = derive_seed(seed, "panel", ALL_SAMPLES)
    model = fit_model(findings.samples.of_genes(panel), final, tuning, own_seed)
    measured = findings.comparison.samples(findings.matrix, panel).values
    genes = findings.genes.iloc[panel].assign(
        mean=model.scaling.mean,
        deviation=model.scaling.deviation,
        fill=model.fills,
        often_undetected=model.fills < np.fmin.reduce(measured, axis=1),
    )
    scores = metrics.query("estimate == 'held_out' and model == 'panel' and metric in @REPORTED")
    counts = dict(zip(findings.classes, np.bincount(outcome.labels).tolist(), strict=True))
    provenance = about["provenance"] | {"samples": counts}
    provenance["versions"] = versions() | provenance["versions"]
    fitted = {
        "format": FORMAT,
        "classes": findings.classes,
        "verdict": "signal" if verdict.signal else "no_signal",
        "verdict_sentence": verdict.sentence(),
        "beats_chance": bool(verdict.panel["low"] > CHANCE),
        "held_out": scores.set_index("metric")[["value", "low", "high"]].to_dict("index"),
        "genes": genes.to_dict("records"),
        "learner": pack(model.learner),
        "slope": calibration.slope,
        "offsets": calibration.offsets.tolist(),
        "accepts_missing": bool(np.isnan(measured).any()),
        "provenance": provenance,
    }
    frozen = FrozenModel(**{**about, **fitted, **training_limits(model.standardise(measured))})
    return frozen.model_copy(update={"card": write_card(frozen)})
