"""Figures of how well the models classify."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from genequorum.evaluate.metrics import confusion
from genequorum.evidence.findings import Findings
from genequorum.report.figures.style import (
    GREY,
    MARKERS,
    SLANTED,
    colour,
    legend,
    line,
    panels,
    short,
)
from genequorum.report.names import BASELINES, ESTIMATES, model_name

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)


def headline(findings: Findings) -> str:
    return ESTIMATES[findings.estimates[0]]


def mean_roc(findings: Findings, model: str, label: int) -> np.ndarray:
    """Averaged over folds like the AUC, or over repeats where a fold lacks a class."""
    predictions = findings.predictions[findings.estimates[0]]
    scores, truth = predictions.scores[predictions.row(model)], predictions.labels == label
    parts = [(r, own == fold) for r, own in enumerate(predictions.folds) for fold in np.unique(own)]
    if any(len(np.unique(truth[samples])) < 2 for _, samples in parts):
        parts = [(repeat, own >= 0) for repeat, own in enumerate(predictions.folds)]
    curves = [roc_curve(truth[samples], scores[r, samples, label])[:2] for r, samples in parts]
    return np.mean([np.interp(FALSE_POSITIVE_RATES, *curve) for curve in curves], axis=0)


def draw_rocs(axes: Axes, curves: dict[str, np.ndarray], title: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    lines = [
        axes.plot([0, *FALSE_POSITIVE_RATES], [0, *curve], **line(index))[0]
        for index, curve in enumerate(curves.values())
    ]
    legend(axes, lines, list(curves), loc="lower right")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", title=title)


def aucs(findings: Findings, metrics: pd.DataFrame) -> pd.DataFrame:
    own = metrics[(metrics["estimate"] == findings.estimates[0]) & (metrics["metric"] == "auc")]
    return own.set_index("model")


def roc(findings: Findings, metrics: pd.DataFrame) -> Figure | None:
    scored = aucs(findings, metrics)["value"]
    lead = next((model for model in ("panel", "borda") if model in scored), None)
    if lead is None:
        return None
    figure, (axes,) = panels()
    if findings.positive is None:
        curves = {name: mean_roc(findings, lead, c) for c, name in enumerate(findings.classes)}
        title = f"{model_name(lead)}: each class against the rest"
    else:
        shown = [model for model in ("panel", "borda", "t_test", "lasso") if model in scored]
        curves = {
            f"{model_name(model)} ({scored[model]:.2f})": mean_roc(
                findings, model, findings.positive
            )
            for model in shown
        }
        title = f"Positive class: {short(findings.classes[findings.positive])}"
    draw_rocs(axes, curves, f"ROC, {headline(findings)}\n{title}")
    return figure


def consensus_rocs(findings: Findings, metrics: pd.DataFrame) -> Figure | None:
    scored = aucs(findings, metrics)
    classifiers = list(findings.recipe.final.classifiers)
    names = [name for name in findings.gene_lists() if f"{name}+{classifiers[0]}" in scored.index]
    if not (findings.recipe.consensus.thresholds and names):
        return None
    labels = range(len(findings.classes)) if findings.positive is None else [findings.positive]
    figure, grid = panels(len(names), columns=4, size=(3.3, 3.2))
    for axes, name in zip(grid, names, strict=True):
        curves = {}
        for classifier in classifiers:
            model = f"{name}+{classifier}"
            curve = np.mean([mean_roc(findings, model, label) for label in labels], axis=0)
            curves[f"{model_name(classifier)} ({scored['value'][model]:.2f})"] = curve
        size = scored["genes"][model]
        draw_rocs(axes, curves, f"{model_name(name)}\n{size:,.0f} genes, {headline(findings)}")
    return figure


def baselines(findings: Findings, metrics: pd.DataFrame) -> Figure | None:
    scored = aucs(findings, metrics)
    shown = scored.loc[[model for model in ("panel", "borda", *BASELINES) if model in scored.index]]
    figure, (axes,) = panels()
    for row, (model, own) in enumerate(shown.iterrows()):
        shade = GREY if model in BASELINES else colour(0)
        axes.plot([own["low"], own["high"]], [row, row], color=shade)
        axes.plot(own["value"], row, "s" if model in BASELINES else "o", color=shade)
    axes.axvline(0.5, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(shown)), [model_name(model) for model in shown.index])
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.set(xlabel=f"AUC, {headline(findings)}, with 95% interval", title="Against the baselines")
    return figure


def calibration(findings: Findings) -> Figure | None:
    if not findings.recipe.folds.held_out:
        return None
    predictions = findings.predictions["held_out"]
    scores = predictions.scores[predictions.row("panel")]
    labels = range(len(findings.classes)) if findings.positive is None else [findings.positive]
    figure, (axes,) = panels()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    lines = []
    for index, label in enumerate(labels):
        truth = np.tile(predictions.labels == label, len(scores))
        bins = int(np.clip(scores.shape[1] // 25, 3, 10))
        seen, said = calibration_curve(
            truth, scores[..., label].ravel(), n_bins=bins, strategy="quantile"
        )
        lines += axes.plot(said, seen, marker=MARKERS[index % len(MARKERS)], ms=4, **line(index))
    legend(axes, lines, [findings.classes[label] for label in labels], loc="upper left")
    axes.set(xlabel="Predicted probability", ylabel="Observed share")
    axes.set_title("Calibration of the panel, held-out")
    return figure


def confusion_matrix(findings: Findings) -> Figure:
    predictions, count = findings.predictions[findings.estimates[0]], len(findings.classes)
    model = "panel" if findings.recipe.folds.held_out else "borda"
    decisions = predictions.decisions[predictions.row(model)]
    counts = confusion(decisions, predictions.labels, count).mean(axis=0)
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure, (axes,) = panels(size=(max(4.2, 0.55 * count), max(3.4, 0.5 * count)))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(counts):
        shade = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{round(value, 1):g}", ha="center", va="center", color=shade)
    names = [short(name, 14) for name in findings.classes]
    axes.set_xticks(range(count), names, **(SLANTED if count > 2 else {}))
    axes.set_yticks(range(count), names)
    axes.set(xlabel="Predicted", ylabel="True", title=f"{model_name(model)}, {headline(findings)}")
    return figure


def size_curve(findings: Findings, sizes: pd.DataFrame) -> Figure | None:
    if len(sizes) < 2:
        return None
    figure, (axes,) = panels()
    axes.fill_between(
        sizes["genes"], sizes["low"], sizes["high"], color=colour(0), alpha=0.15, lw=0
    )
    axes.plot(sizes["genes"], sizes["value"], "o-", color=colour(0), ms=4)
    marker = axes.axvline(len(findings.panels[0].genes), color=GREY, linestyle="--", linewidth=1)
    legend(figure, [marker], ["size of the delivered panel"], loc="outside lower center")
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(sizes["genes"], [f"{size:g}" for size in sizes["genes"]])
    axes.set(xlabel="Genes", ylabel="AUC, held-out", title="Score against panel size")
    return figure
