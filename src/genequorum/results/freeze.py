"""Fit the delivered panel on all samples, and keep all that prediction needs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genequorum.cohort.covariates import Coding, encode
from genequorum.evaluate.methods import COMBINED
from genequorum.inference.verdicts import Verdict
from genequorum.model.card import write_card
from genequorum.model.clinical import fit_clinical
from genequorum.model.equation import equation_of
from genequorum.model.frozen import FORMAT, FrozenModel, pack
from genequorum.model.likeness import training_limits
from genequorum.model.model import Model, with_covariates
from genequorum.model.split import panel_seed
from genequorum.model.transform import SelfNormalising, Standardising
from genequorum.model.tuning import Tuning, fit_model
from genequorum.provenance import versions
from genequorum.results.findings import Findings
from genequorum.results.load import directions
from genequorum.splits.cohorts import aligned
from genequorum.splits.comparison import ALL_SAMPLES

REPORTED = ["auc", "c_index", "spearman", "r2", "rmse", "accuracy", "balanced_accuracy"]


def held_out_scores(findings: Findings, metrics: pd.DataFrame, model: str) -> dict[str, Any]:
    scores = metrics[(metrics["estimate"] == "held_out") & (metrics["model"] == model)]
    reported = REPORTED + ["sensitivity", "specificity"] * (findings.metrics_refer_to is not None)
    return (
        scores.set_index("metric")
        .reindex(reported)[["value", "low", "high"]]
        .dropna()
        .to_dict("index")
    )


def packed(model: Model) -> dict[str, Any]:
    own = model.calibration
    return {
        "learner": pack(model.learner),
        "slope": own.slope,
        "offsets": own.offsets.tolist(),
        "cutoffs": own.cutoffs.tolist(),
    }


def freeze_combined(
    findings: Findings, metrics: pd.DataFrame, table: pd.DataFrame, coding: Coding
) -> dict[str, Any]:
    """The gene score enters as it was for held-out patients."""
    features = with_covariates(
        findings.predictions["held_out"].raw().mean(axis=0), encode(table, coding)
    )
    model = fit_clinical(replace(findings.samples, outcome=findings.outcome), features)
    return packed(model) | {
        "covariates": coding,
        "fills": model.transform.fills.tolist(),
        "means": model.transform.scaling.mean.tolist(),
        "deviations": model.transform.scaling.deviation.tolist(),
        "held_out": held_out_scores(findings, metrics, COMBINED.label),
    }


def described_genes(
    findings: Findings, transform: Standardising, panel: pd.DataFrame
) -> pd.DataFrame:
    training, outcome = findings.samples.of_genes(findings.panel), findings.outcome
    members = np.eye(len(outcome.names))[outcome.strata]
    given = findings.comparison.samples(findings.matrix, findings.panel).values
    prepared = aligned(transform.prepared(training.measured()), outcome)
    gaps = [transform.fills < np.fmin.reduce(given, axis=1), np.isnan(given).any(axis=1)]
    return panel[["gene", "symbol", "substitutes", "level"]].assign(
        mean=transform.scaling.mean,
        deviation=transform.scaling.deviation,
        fill=transform.fills,
        missing=np.select(gaps, ["by_class", "sometimes"], "never"),
        lowest=getattr(transform, "lowest", None),
        class_means=(prepared @ members / members.sum(axis=0).clip(1)).tolist(),
        direction=directions(panel),
    )


def freeze(
    findings: Findings,
    verdict: Verdict,
    tables: Mapping[str, pd.DataFrame],
    seed: int,
    about: Mapping[str, Any],
    scale: str,
) -> FrozenModel:
    """`about` holds the fields that describe the study and its normalisation, on `scale`."""
    panel, recipe, outcome = findings.panel, findings.recipe, findings.outcome
    training, held_out = findings.samples.of_genes(panel), findings.predictions["held_out"].raw()
    calibration = outcome.calibrate(recipe.final.balanced or not len(panel), held_out)
    tuning = Tuning(len(panel), calibration, findings.chosen[ALL_SAMPLES]["tuning"])
    model = fit_model(training, recipe.final, tuning, panel_seed(seed, ALL_SAMPLES))
    genes = described_genes(findings, model.transform, tables["panels"])
    counts = dict(zip(findings.classes, np.bincount(outcome.strata).tolist(), strict=True))
    provenance = about["provenance"] | {"samples": counts}
    provenance["versions"] = versions() | provenance["versions"]
    point = recipe.operating_point if findings.positive is not None else None
    fitted = {
        "format": FORMAT,
        "outcome": outcome.kind,
        "horizons": findings.horizons,
        "classes": findings.classes,
        "positive": None if findings.positive is None else findings.classes[findings.positive],
        "verdict": "signal" if verdict.signal else "no_signal",
        "verdict_sentence": verdict.sentence(),
        "beats_chance": bool(verdict.panel["low"] > outcome.chance),
        "held_out": held_out_scores(findings, tables["metrics"], "panel"),
        "genes": genes.to_dict("records"),
        **packed(model),
        "operating_point": point.model_dump(exclude_none=True) if point else {},
        "accepts_missing": bool((genes["missing"] != "never").any()),
        "provenance": provenance,
    }
    z_scores = model.transform.z_scores(training.measured())
    fitted |= training_limits(z_scores, outcome.cohorts, with_levels=not training.units.shared)
    if isinstance(model.transform, SelfNormalising):
        scale = scale.replace("as_is", "log2")
        own = {"scale": scale, "pseudocount": model.transform.pseudocount}
        fitted |= {"self_normalising": own, "normalisation": None, "normalisation_symbols": []}
    frozen = FrozenModel(**{**about, **fitted})
    return frozen.model_copy(update={"card": write_card(frozen)})


def with_weights(panel: pd.DataFrame, frozen: FrozenModel) -> pd.DataFrame:
    """`weight` is that in the score of the gene's `in_class`. Several classes get a column each."""
    if not (equation := equation_of(frozen)):
        return panel
    rows = pd.Index(frozen.classes).get_indexer(panel["in_class"]).clip(0)
    each = (
        zip(frozen.classes, equation.weights, strict=True) if len(frozen.scored_classes) > 1 else []
    )
    own = equation.weights[rows, np.arange(len(rows))]
    return panel.assign(weight=own, **{f"weight_{name}": weights for name, weights in each})
