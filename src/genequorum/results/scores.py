"""The tables of one comparison's scores and predictions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.classes.metrics import class_metrics, confusion
from genequorum.evaluate.methods import PANEL
from genequorum.evaluate.summary import metrics_table
from genequorum.inference.confounders import COLUMNS, confounder_table, strata_of
from genequorum.outcome import Prediction
from genequorum.results.findings import Findings

NOMINAL = ("batch", "plate", "site", "sex")
PREDICTED = ["cohort", "sample", "patient", "repeat", "fold", "truth", "prediction", "score"]


def score_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    positive, metrics, classes = findings.outcome.positive, [], []
    named = "macro average" if positive is None else findings.classes[positive]
    for estimate, predictions in findings.predictions.items():
        table = metrics_table(predictions)
        table.insert(1, "estimate", estimate)
        table.insert(table.columns.get_loc("role"), "positive", named)
        metrics.append(
            table.assign(folds=predictions.folds.max() + 1, repeats=len(predictions.folds))
        )
        for method in predictions.methods:
            detailed = method.role in ("panel", "fusion", "learner")
            if detailed and method.label in set(table["model"]):
                decisions, labels = predictions.of(method).decisions, predictions.outcome.strata
                counts = confusion(decisions, labels, len(findings.classes)).mean(axis=0)
                called = {
                    f"called {name}": counts[:, at] for at, name in enumerate(findings.classes)
                }
                keys = {"estimate": estimate, "model": method.label, "class": findings.classes}
                classes.append(pd.DataFrame(keys | class_metrics(counts) | called))
    table = pd.concat(metrics)
    sizes = table[(table["role"] == "size") & (table["metric"] == findings.outcome.headline)]
    return {
        "metrics": table[~table["role"].isin(["size", "raw"])],
        "sizes": sizes[["estimate", "genes", "metric", "value", "low", "high"]],
        "classes": pd.concat(classes) if classes else pd.DataFrame(columns=["estimate", "model"]),
    }


def prediction_rows(
    findings: Findings, samples: pd.DataFrame, truth: np.ndarray, prediction: Prediction
) -> pd.DataFrame:
    """The `score` is the log odds of a pair's positive class, or else of the predicted class."""
    decisions, chances = prediction
    focus = decisions if findings.positive is None else np.full(len(truth), findings.positive)
    own = np.eye(chances.shape[1], dtype=bool)[focus]
    odds = np.log([(chances * side).sum(axis=1).clip(1e-300) for side in (own, ~own)])
    names = findings.outcome.names
    table = samples.rename_axis("sample").reset_index()
    table = table.assign(truth=names[truth], prediction=names[decisions], score=odds[0] - odds[1])
    probabilities = pd.DataFrame(chances, columns=[f"p_{name}" for name in names])
    return table.reindex(columns=PREDICTED).join(probabilities)


def held_out_predictions(findings: Findings) -> list[pd.DataFrame]:
    if not (predictions := findings.predictions.get("held_out")):
        return [pd.DataFrame(columns=PREDICTED)]
    truth, repeats = findings.outcome.labels, zip(*predictions.of(PANEL), strict=True)
    return [
        prediction_rows(findings, findings.sample_table, truth, Prediction(*own)).assign(
            repeat=at + 1, fold=predictions.folds[at] + 1
        )
        for at, own in enumerate(repeats)
    ]


def confounders(findings: Findings, named: pd.DataFrame, skipped: Sequence[str]) -> pd.DataFrame:
    """The cohort's own factors but those `skipped`, and the user's `named` columns."""
    if "held_out" not in findings.predictions:
        return pd.DataFrame(columns=COLUMNS)
    samples = findings.sample_table
    columns = {name: samples[name] for name in NOMINAL if name not in skipped}
    columns["library size"] = samples["library_size"].astype(str).fillna("")
    factors = {
        str(name): strata_of(column, nominal=name in NOMINAL)
        for name, column in (columns | dict(named.items())).items()
    }
    return confounder_table(findings.predictions["held_out"], factors)
