"""Fit the delivered panel on all samples, and keep all that prediction needs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genequorum.evaluate.methods import RAW
from genequorum.inference.verdicts import CHANCE, Verdict
from genequorum.model.card import write_card
from genequorum.model.equation import equation_of
from genequorum.model.frozen import FORMAT, FrozenModel, pack
from genequorum.model.likeness import training_limits
from genequorum.model.transform import SelfNormalising, Standardising
from genequorum.model.tuning import Tuning, fit_model
from genequorum.provenance import versions
from genequorum.results.findings import Findings
from genequorum.seeds import derive_seed
from genequorum.splits.comparison import ALL_SAMPLES

REPORTED = ["auc", "accuracy", "balanced_accuracy"]


def described_genes(
    findings: Findings, transform: Standardising, panel: pd.DataFrame
) -> pd.DataFrame:
    training, targets = findings.samples.of_genes(findings.panel), findings.outcome.targets
    given = findings.comparison.samples(findings.matrix, findings.panel).values
    prepared = transform.prepared(training.units.measured(training.values))
    gaps = [transform.fills < np.fmin.reduce(given, axis=1), np.isnan(given).any(axis=1)]
    directions = panel["direction"] + " in " + panel["in_class"]
    return panel[["gene", "symbol", "substitutes", "level"]].assign(
        mean=transform.scaling.mean,
        deviation=transform.scaling.deviation,
        fill=transform.fills,
        missing=np.select(gaps, ["by_class", "sometimes"], "never"),
        lowest=getattr(transform, "lowest", None),
        class_means=(prepared @ targets / targets.sum(axis=0)).tolist(),
        direction=directions.mask(panel["reference"], "steady"),
    )


def freeze(
    findings: Findings,
    verdict: Verdict,
    tables: Mapping[str, pd.DataFrame],
    seed: int,
    about: Mapping[str, Any],
) -> FrozenModel:
    """`about` holds the fields that describe the study and its normalisation."""
    panel, recipe, outcome = findings.panel, findings.recipe, findings.outcome
    training, held_out = findings.samples.of_genes(panel), findings.predictions["held_out"].of(RAW)
    calibration = outcome.calibrate(recipe.final.balanced or not len(panel), held_out.scores)
    tuning = Tuning(len(panel), calibration, findings.chosen[ALL_SAMPLES]["tuning"])
    model = fit_model(training, recipe.final, tuning, derive_seed(seed, "panel", ALL_SAMPLES))
    genes = described_genes(findings, model.transform, tables["panels"])
    scores = tables["metrics"].query("estimate == 'held_out' and model == 'panel'")
    reported = REPORTED + ["sensitivity", "specificity"] * (outcome.positive is not None)
    scores = scores.set_index("metric").reindex(reported)[["value", "low", "high"]].dropna()
    counts = dict(zip(findings.classes, np.bincount(outcome.labels).tolist(), strict=True))
    provenance = about["provenance"] | {"samples": counts}
    provenance["versions"] = versions() | provenance["versions"]
    point = recipe.operating_point if outcome.recall else None
    fitted = {
        "format": FORMAT,
        "classes": findings.classes,
        "positive": None if findings.positive is None else findings.classes[findings.positive],
        "verdict": "signal" if verdict.signal else "no_signal",
        "verdict_sentence": verdict.sentence(),
        "beats_chance": bool(verdict.panel["low"] > CHANCE),
        "held_out": scores.to_dict("index"),
        "genes": genes.to_dict("records"),
        "learner": pack(model.learner),
        "slope": calibration.slope,
        "offsets": calibration.offsets.tolist(),
        "cutoffs": calibration.cutoffs.tolist(),
        "operating_point": point.model_dump(exclude_none=True) if point else {},
        "accepts_missing": bool((genes["missing"] != "never").any()),
        "provenance": provenance,
    }
    z_scores = model.transform.z_scores(training.units.measured(training.values))
    fitted |= training_limits(z_scores, with_levels=not training.units.shared)
    if isinstance(model.transform, SelfNormalising):
        scale = about["normalisation"]["scale"].replace("as_is", "log2")
        own = {"scale": scale, "pseudocount": model.transform.pseudocount}
        fitted |= {"self_normalising": own, "normalisation": None, "normalisation_symbols": []}
    frozen = FrozenModel(**{**about, **fitted})
    return frozen.model_copy(update={"card": write_card(frozen)})


def with_weights(panel: pd.DataFrame, frozen: FrozenModel) -> pd.DataFrame:
    """`weight` is that in the score of the gene's `in_class`. Several classes get a column each."""
    if not (equation := equation_of(frozen)):
        return panel
    rows = pd.Index(frozen.classes).get_indexer(panel["in_class"])
    each = zip(frozen.classes, equation.weights, strict=True) if len(frozen.classes) > 2 else []
    own = equation.weights[rows, np.arange(len(rows))]
    return panel.assign(weight=own, **{f"weight_{name}": weights for name, weights in each})
