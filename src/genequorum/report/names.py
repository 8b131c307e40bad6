"""What the report calls models and metrics."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from genequorum.classes.comparisons import ALL_CLASSES
from genequorum.evaluate.methods import PANEL, consensus_set
from genequorum.results.load import ComparisonResults

BASELINES = {
    "majority": "Majority class",
    "average": "No genes",
    "t_test": "Top t-test genes",
    "top_genes": "Top genes",
    "up_minus_down": "Up minus down",
    "lasso": "Tuned lasso",
    "random_panel": "Random panels",
    "random_search": "Random search",
    "clinical": "Clinical covariates",
}
MODELS = BASELINES | {
    "panel": "Panel",
    "panel+clinical": "Panel and covariates",
    "cox": "Cox",
    "ridge": "Ridge",
    "borda": "Borda fusion",
    "correlation": "Most correlated",
    "contrast": "Contrast",
    "logistic": "Logistic",
    "separability": "Separability",
}
LEARNERS = {"forest": "Forest alone", "svm": "SVM alone", "draw": "Weighted draw"}
ESTIMATES = {"held_out": "held-out", "apparent": "apparent"}
METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f_measure": "F-measure",
    "mcc": "MCC",
    "c_index": "C-index",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "spearman": "Spearman's ρ",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "Mean absolute error",
}
CHANCE = {"classes": 0.5, "survival": 0.5, "value": 0}


def ordering_name(kind: str) -> str:
    """Of the share of pairs of patients that a score puts in the right order."""
    return "AUC" if kind == "classes" else "C-index"


def metric_name(metric: str) -> str:
    name, at, horizon = metric.partition("_at_")
    return METRICS[name] + f" at {horizon}" * bool(at)


def plain_name(name: str) -> str:
    """Of a baseline, selector or classifier."""
    return MODELS.get(name, name.rpartition(".")[2] if "." in name else name.upper())


def model_name(own: Any) -> str:
    """`own` has the fields of a `Method`."""
    name = LEARNERS[own.method] if own.role == "learner" else plain_name(own.method)
    if own.role == "signature":
        name = own.method
    if own.role == "consensus":
        name = f"At least {counted(own.min_votes, 'vote')}"
    classifier = f", {plain_name(own.classifier)}" if own.classifier else ""
    return name + classifier + " (variant)" * bool(own.variant)


@cache
def model_names(result: ComparisonResults) -> dict[str, str]:
    """For each entry of the `model` and `gene_list` columns."""
    sets = [consensus_set(own.votes, own.variant) for own in result.table("votes").itertuples()]
    scored = result.table("metrics").drop_duplicates("model").itertuples()
    return {own.label: model_name(own) for own in [PANEL, *sets]} | {
        own.model: model_name(own) for own in scored
    }


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def anchor(result: ComparisonResults, part: str = "") -> str:
    return f"{result.recipe}.{result.comparison}" + f".{part}" * bool(part)


def title(result: ComparisonResults) -> str:
    if result.kind != "classes":
        return "Survival" if result.kind == "survival" else result.verdict["column"]
    whole = result.comparison == ALL_CLASSES
    return f"All {len(result.classes)} classes" if whole else " v ".join(result.classes)


def subject(result: ComparisonResults) -> str:
    """The comparison, with its recipe unless that is the default one."""
    name = title(result) + f" ({result.verdict['column']})" * (result.comparison == ALL_CLASSES)
    return name + f", recipe {result.recipe}" * (result.recipe != "panel")


def with_interval(score: Any, digits: int = 2) -> str:
    if score is None or score["value"] != score["value"]:
        return "none"
    value, low, high = (f"{score[name]:z.{digits}f}" for name in ("value", "low", "high"))
    if low == "nan":
        return value
    return f"{value} ({low}{' to ' if low.startswith('-') else '–'}{high})"
