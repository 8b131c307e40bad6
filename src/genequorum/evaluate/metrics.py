"""Scores of predictions, for many models at once."""

import numpy as np
from scipy.stats import rankdata

METRICS = (
    "auc",
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "f_measure",
    "mcc",
)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


def auc(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Macro one-against-rest AUC of (..., samples, classes); NaN if a class is absent."""
    members = np.eye(scores.shape[-1])[labels]
    inside = members.sum(axis=0)
    if not inside.all():
        return np.full(scores.shape[:-2], np.nan)
    wins = (rankdata(scores, axis=-2) * members).sum(axis=-2) - inside * (inside + 1) / 2
    return (wins / (inside * (len(labels) - inside))).mean(axis=-1)


def confusion(decisions: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts of (..., true class, predicted class)."""
    classes = np.eye(n_classes)
    return classes[labels].T @ classes[decisions]


def class_metrics(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each class against the rest, as (..., classes)."""
    hits = np.diagonal(counts, axis1=-2, axis2=-1)
    actual, called = counts.sum(axis=-1), counts.sum(axis=-2)
    total = actual.sum(axis=-1, keepdims=True)
    rejected = total - actual - called + hits
    return {
        "accuracy": (hits + rejected) / total,
        "sensitivity": ratio(hits, actual),
        "specificity": ratio(rejected, total - actual),
        "precision": ratio(hits, called),
        "f_measure": ratio(2 * hits, actual + called),
    }


def score(
    scores: np.ndarray, decisions: np.ndarray, labels: np.ndarray, positive: int | None
) -> dict[str, np.ndarray]:
    """All metrics; without a `positive` class, the macro average. NaN where a class is absent."""
    counts = confusion(decisions, labels, scores.shape[-1])
    actual, called, total = counts.sum(axis=-1), counts.sum(axis=-2), len(labels)
    hits = np.trace(counts, axis1=-2, axis2=-1)
    by_class = class_metrics(counts)
    found = {
        name: own.mean(axis=-1) if positive is None else own[..., positive]
        for name, own in by_class.items()
    }
    found["auc"] = auc(scores, labels)
    found["balanced_accuracy"] = by_class["sensitivity"].mean(axis=-1)
    found["mcc"] = ratio(
        hits * total - (actual * called).sum(axis=-1),
        np.sqrt((total**2 - (actual**2).sum(axis=-1)) * (total**2 - (called**2).sum(axis=-1))),
    )
    if not actual.all():
        found = {name: np.full(hits.shape, np.nan) for name in found}
    found["accuracy"] = hits / total
    return {name: found[name] for name in METRICS}
