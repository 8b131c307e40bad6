"""Scores of predictions, for many models at once."""

import numpy as np

from genequorum.ranks import rank_pairs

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
    """All metrics; without a `positive` class, the mean over the classes that are present."""
    counts = confusion(decisions, labels, scores.shape[-1])
    actual, called, total = counts.sum(axis=-1), counts.sum(axis=-2), len(labels)
    hits, present = np.trace(counts, axis1=-2, axis2=-1), np.unique(labels)
    by_class = class_metrics(counts)
    found = {
        name: own[..., present].mean(axis=-1) if positive is None else own[..., positive]
        for name, own in by_class.items()
    }
    wins, pairs = rank_pairs(scores[..., present], labels[:, None] == present)
    found["auc"] = ratio(wins, pairs).mean(axis=-1)
    found["balanced_accuracy"] = by_class["sensitivity"][..., present].mean(axis=-1)
    found["mcc"] = ratio(
        hits * total - (actual * called).sum(axis=-1),
        np.sqrt((total**2 - (actual**2).sum(axis=-1)) * (total**2 - (called**2).sum(axis=-1))),
    )
    if len(present) < 2:
        found = {name: np.full(hits.shape, np.nan) for name in found}
    found["accuracy"] = hits / total
    return {name: found[name] for name in METRICS}
