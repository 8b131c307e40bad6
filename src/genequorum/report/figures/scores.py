"""Figures of how well the models predict."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genequorum.evaluate.methods import consensus_set
from genequorum.report.figures.forests import draw_forest, label_rows
from genequorum.report.figures.genes import class_styles
from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import GREY, SLANTED, line, series_style, short
from genequorum.report.names import (
    BASELINES,
    CHANCE,
    ESTIMATES,
    metric_name,
    model_name,
    model_names,
    plain_name,
)
from genequorum.results.load import ComparisonResults

MOST_COUNTED = 8  # classes whose confusion counts have room
MOST_NAMED = 16


def headline(result: ComparisonResults) -> str:
    return ESTIMATES[result.estimates[0]]


def draw_roc(axes: Axes, points: pd.DataFrame, style: dict[str, Any]) -> object:
    """Where the table holds several classes, their mean is drawn."""
    mean = points.groupby("false_positive_rate")["sensitivity"].mean()
    return axes.plot([0, *mean.index], [0, *mean], **line(style))[0]


def frame_roc(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity")


def roc(result: ComparisonResults) -> Plot | None:
    scored, points = result.models(result.estimates[0]), result.table("roc")
    rivals = scored.query("role == 'signature'").index[:3]
    wanted = ("panel", "panel+clinical", "clinical", *rivals, "borda", "t_test", "lasso")
    shown, names = [model for model in wanted if model in scored.index][:6], model_names(result)
    if not {"panel", "borda"} & {*shown} or points.empty:
        return None
    if positive := result.verdict["positive"]:
        title = f"ROC for {positive}"
        curves = {
            f"{names[model]} ({scored['value'][model]:.2f})": ("model", model, series_style(at))
            for at, model in enumerate(shown)
        }
    elif "panel+clinical" in shown:
        return class_rocs(result, shown[: shown.index("clinical") + 1])
    else:
        title, shown = f"{plain_name(shown[0])}: ROC of each class against the rest", shown[:1]
        curves = {name: ("class", name, style) for name, style in class_styles(result).items()}
    points = points[points["model"].isin(shown)]
    plot = Plot(f"{title}, {headline(result)}", points)
    frame_roc(plot.axes)
    lines = [
        draw_roc(plot.axes, points[points[column] == name], style)
        for column, name, style in curves.values()
    ]
    plot.key(lines, list(curves))
    return plot


def class_rocs(result: ComparisonResults, models: list[str]) -> Plot:
    """Side by side, because every class of every model on one set of axes is unreadable."""
    scored, points = result.models(result.estimates[0]), result.table("roc")
    points, styles = points[points["model"].isin(models)], class_styles(result)
    plot = Plot(f"ROC of each class against the rest, {headline(result)}", points, 2.2, len(models))
    for axes, model in zip(plot.grid, models, strict=True):
        frame_roc(axes)
        own = points[points["model"] == model]
        lines = [draw_roc(axes, own[own["class"] == name], style) for name, style in styles.items()]
        axes.set_title(f"{short(model_names(result)[model], 22)}\n{scored['value'][model]:.2f}")
    plot.key(lines, list(styles))
    return plot


def consensus_rocs(result: ComparisonResults) -> Plot | None:
    scored, points = result.models(result.estimates[0]), result.table("roc")
    scored = scored.query("role == 'consensus'")
    if scored.empty or points.empty:
        return None
    sets = scored.groupby(["min_votes", "variant"], sort=False)
    points, classifiers = points[points["model"].isin(scored.index)], scored["classifier"].unique()
    title = f"ROC of each consensus set, {headline(result)}"
    plot = Plot(title, points, 2.2 if len(sets) > 1 else 3.1, len(sets))
    for axes, (key, own) in zip(plot.grid, sets, strict=True):
        frame_roc(axes)
        lines = [
            draw_roc(axes, points[points["model"] == model], series_style(at))
            for at, model in enumerate(own.index)
        ]
        name = short(model_name(consensus_set(*key)), 22)
        axes.set_title(f"{name}\n{own['genes'].iloc[0]:,.0f} genes")
    plot.key(lines, [plain_name(name) for name in classifiers])
    return plot


def baselines(result: ComparisonResults) -> Plot:
    scored = result.models(result.estimates[0])
    rivals, names = scored.query("role == 'signature'").index, model_names(result)
    wanted = ("panel", "panel+clinical", "borda", *rivals, *BASELINES)
    shown = scored.loc[[model for model in wanted if model in scored.index]]
    data = shown[["estimate", "metric", "value", "low", "high"]].reset_index()
    title = f"Against the simple methods, {headline(result)}"
    plot = Plot(title, data, max(2.9, 0.6 + 0.3 * len(shown)))
    simple = shown.index.isin([*BASELINES, *rivals])
    draw_forest(plot.axes, shown[~simple], np.flatnonzero(~simple), series_style(0))
    draw_forest(plot.axes, shown[simple], np.flatnonzero(simple), series_style(1) | {"color": GREY})
    label_rows(plot.axes, [short(names[model], 22) for model in shown.index], CHANCE[result.kind])
    plot.axes.set_xlabel(f"{metric_name(result.headline)}, with 95% interval")
    return plot


def confusion_matrix(result: ComparisonResults) -> Plot | None:
    model, count = "panel" if result.frozen else "borda", len(result.classes)
    own = result.table("classes")
    own = own[(own["model"] == model) & (own["estimate"] == result.estimates[0])]
    if own.empty or count > MOST_NAMED:
        return None
    called = [f"called {name}" for name in result.classes]
    counts = own[called].to_numpy(int)
    shares = counts / counts.sum(axis=1, keepdims=True)
    title = f"{plain_name(model)}: samples by their call, {headline(result)}"
    plot = Plot(title, own[["class", *called]], max(2.9, 1.2 + 0.16 * count))
    axes, edges = plot.axes, np.arange(count + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Greys", vmin=0, vmax=1.3)
    for (row, column), value in np.ndenumerate(counts if count <= MOST_COUNTED else []):
        shade = "white" if shares[row, column] > 0.7 else "black"
        axes.text(column, row, str(value), ha="center", va="center", color=shade)
    names = [short(name, 15, 2 if count < 5 else 1) for name in result.classes]
    crowded = count * max(len(own) for name in names for own in name.split("\n")) > 32
    slant = (SLANTED if count <= MOST_COUNTED else {"rotation": 90}) if crowded else {}
    axes.set_xticks(range(count), names, **slant)
    axes.set_yticks(range(count), names)
    axes.set(xlabel="Predicted", ylabel="True", ylim=edges[[-1, 0]])
    return plot


def size_curve(result: ComparisonResults) -> Plot | None:
    sizes = result.table("sizes")
    if len(sizes) < 2:
        return None
    plot = Plot("Score against panel size", sizes)
    axes, places = plot.axes, np.log(sizes["genes"])
    axes.fill_between(places, sizes["low"], sizes["high"], color=GREY, alpha=0.2, lw=0)
    axes.plot(places, sizes["value"], **series_style(0))
    size = np.log(max(len(result.table("panels")), 1))
    plot.key([axes.axvline(size, color=GREY, ls="--", lw=1)], ["size of the delivered panel"])
    axes.set_xticks(places, [f"{size:g}" for size in sizes["genes"]])
    axes.set(xlabel="Genes", ylabel=f"{metric_name(result.headline)}, held-out")
    return plot
