"""The tables of one comparison's scores and predictions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from genequorum.classes.metrics import class_metrics, confusion
from genequorum.evaluate.calibration import log_odds
from genequorum.evaluate.methods import PANEL, Method
from genequorum.evaluate.summary import ADDED_COLUMNS, Scores, mean_of_known
from genequorum.inference.confounders import COLUMNS, confounder_table, strata_of
from genequorum.model.predict import calls_table
from genequorum.outcome import Prediction
from genequorum.results.findings import Findings

NOMINAL = ("batch", "plate", "site", "sex")
PREDICTED = ["cohort", "sample", "patient", "repeat", "fold", "truth", "prediction", "score"]


def whole(counts: np.ndarray) -> np.ndarray:
    """Rounded by largest remainder, so that each row still adds up to its class."""
    floors = np.floor(counts + 1e-9)
    places = (floors - counts).argsort(axis=1, kind="stable").argsort(axis=1)
    return (floors + (places < (counts - floors).sum(axis=1, keepdims=True).round())).astype(int)


def class_table(scores: Scores, method: Method) -> pd.DataFrame:
    """Metrics are means over folds, like all others. Counts are those of an average repeat."""
    predictions = scores.predictions
    names, labels = predictions.outcome.names.tolist(), predictions.outcome.strata
    decisions = predictions.of(method).decisions
    cells = np.array(
        [
            confusion(decisions[own.repeat, own.samples], labels[own.samples], len(names))
            for own in predictions.cells()
        ]
    )
    present = cells.sum(axis=-1) > 0
    scorable = present & (present.sum(axis=1, keepdims=True) > 1)
    table = {
        metric: mean_of_known(
            scores.in_folds(np.where(scorable | (metric == "accuracy"), own, np.nan).T), 1
        )
        for metric, own in class_metrics(cells).items()
    }
    counts = whole(confusion(decisions, labels, len(names)).mean(axis=0))
    called = {f"called {name}": counts[:, at] for at, name in enumerate(names)}
    return pd.DataFrame({"model": method.label, "class": names} | table | called)


def class_rows(estimate: str, scores: Scores) -> list[pd.DataFrame]:
    methods = scores.scored() if scores.predictions.outcome.kind == "classes" else []
    tables = [
        class_table(scores, own) for own in methods if own.role in ("panel", "fusion", "learner")
    ]
    return [own.assign(estimate=estimate)[["estimate", *own]] for own in tables]


def score_tables(findings: Findings, scores: Mapping[str, Scores]) -> dict[str, pd.DataFrame]:
    macro = findings.outcome.kind == "classes" and findings.metrics_refer_to is None
    metrics, classes = [], []
    for estimate, own in scores.items():
        table, folds = own.table(), own.predictions.folds
        table.insert(1, "estimate", estimate)
        table.insert(
            table.columns.get_loc("role"), "positive", "macro average" if macro else findings.focus
        )
        metrics.append(table.assign(folds=folds.max() + 1, repeats=len(folds)))
        classes += class_rows(estimate, own)
    table, held_out = pd.concat(metrics), scores.get("held_out")
    sizes = table[(table["role"] == "size") & (table["metric"] == findings.outcome.headline)]
    return {
        "metrics": table[~table["role"].isin(["size", "raw"])],
        "sizes": sizes[["estimate", "genes", "metric", "value", "low", "high"]],
        "classes": pd.concat(classes) if classes else pd.DataFrame(columns=["estimate", "model"]),
        "added_value": held_out.added_value() if held_out else pd.DataFrame(columns=ADDED_COLUMNS),
    }


def with_rows(metrics: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Further held-out metrics of some models, after the others."""
    models = metrics.query("estimate == 'held_out'").drop_duplicates("model")
    about = models.drop(columns=models.loc[:, "metric":"gain_p"].columns.drop("genes"))
    return pd.concat([metrics, about.merge(rows, on="model")]) if len(rows) else metrics


def prediction_rows(
    findings: Findings, samples: pd.DataFrame, prediction: Prediction
) -> pd.DataFrame:
    """For classes, `score` is the log odds of a pair's positive class, or else of the call."""
    outcome, (decisions, scores) = findings.outcome, prediction
    calls = calls_table(outcome.kind, findings.classes, findings.horizons, prediction)
    table = samples.rename_axis("sample").reset_index()
    table = table.assign(
        sample=table.get("name", table["sample"]), truth=table["class"], score=scores[:, 0]
    )
    if outcome.kind == "classes":
        focus = decisions if findings.positive is None else np.full(len(table), findings.positive)
        own = np.eye(scores.shape[1], dtype=bool)[focus]
        table = table.assign(prediction=calls.pop("prediction"), score=log_odds(scores, own))
    elif outcome.kind == "survival":
        table["prediction"] = calls["risk_group"]
        calls = table[["time"]].assign(event=table["event"].astype(int)).join(calls)
    else:
        table = table.assign(truth=table["value"], prediction=calls.pop("prediction"))
        calls["error"] = table["prediction"] - table["truth"]
    return table.reindex(columns=PREDICTED).join(calls)


def held_out_predictions(findings: Findings) -> list[pd.DataFrame]:
    if not (predictions := findings.predictions.get("held_out")):
        return [pd.DataFrame(columns=PREDICTED)]
    return [
        prediction_rows(findings, findings.sample_table, Prediction(*own)).assign(
            repeat=at + 1, fold=predictions.folds[at] + 1
        )
        for at, own in enumerate(zip(*predictions.of(PANEL), strict=True))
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
