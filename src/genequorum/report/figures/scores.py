"""Figures of how well the models predict."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genequorum.evaluate.methods import consensus_set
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


def headline(result: ComparisonResults) -> str:
    return ESTIMATES[result.estimates[0]]


def draw_rocs(axes: Axes, curves: dict[str, pd.DataFrame], title: str) -> None:
    """Where a curve's table holds several classes, their mean is drawn."""
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    means = (own.groupby("false_positive_rate")["sensitivity"].mean() for own in curves.values())
    lines = [axes.plot([0, *own.index], [0, *own], **line(at))[0] for at, own in enumerate(means)]
    legend(axes, lines, list(curves), loc="lower right")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", title=title)


def roc(result: ComparisonResults) -> Figure | None:
    scored, points = result.models(result.estimates[0])["value"], result.table("roc")
    rivals = result.models(result.estimates[0]).query("role == 'signature'").index[:3]
    wanted = ("panel", "panel+clinical", "clinical", *rivals, "borda", "t_test", "lasso")
    shown, names = [model for model in wanted if model in scored][:6], model_names(result)
    if not {"panel", "borda"} & {*shown} or points.empty:
        return None
    figure, (axes,) = panels()
    if positive := result.verdict["positive"]:
        curves = {
            f"{short(names[m], 24)} ({scored[m]:.2f})": points[points["model"] == m] for m in shown
        }
        title = f"Positive class: {short(positive)}"
    else:
        curves = dict(iter(points[points["model"] == shown[0]].groupby("class", sort=False)))
        title = f"{plain_name(shown[0])}: each class against the rest"
    draw_rocs(axes, curves, f"ROC, {headline(result)}\n{title}")
    return figure


def consensus_rocs(result: ComparisonResults) -> Figure | None:
    scored, points = result.models(result.estimates[0]), result.table("roc")
    sets = scored.query("role == 'consensus'").groupby(["min_votes", "variant"], sort=False)
    if not len(sets) or points.empty:
        return None
    figure, grid = panels(len(sets), columns=4, size=(3.3, 3.2))
    for axes, (key, own) in zip(grid, sets, strict=True):
        curves = {
            f"{plain_name(row.classifier)} ({row.value:.2f})": points[points["model"] == row.Index]
            for row in own.itertuples()
        }
        name, size = model_name(consensus_set(*key)), own["genes"].iloc[0]
        draw_rocs(axes, curves, f"{name}\n{size:,.0f} genes, {headline(result)}")
    return figure


def baselines(result: ComparisonResults) -> Figure | None:
    scored = result.models(result.estimates[0])
    rivals, names = scored.query("role == 'signature'").index, model_names(result)
    wanted = ("panel", "panel+clinical", "borda", *rivals, *BASELINES)
    shown = scored.loc[[model for model in wanted if model in scored.index]]
    figure, (axes,) = panels()
    for row, (model, own) in enumerate(shown.iterrows()):
        simple = model in BASELINES or model in rivals
        shade = GREY if simple else colour(0)
        axes.plot([own["low"], own["high"]], [row, row], color=shade)
        axes.plot(own["value"], row, "s" if simple else "o", color=shade)
    axes.axvline(CHANCE[result.kind], color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(shown)), [short(names[model]) for model in shown.index])
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.set(
        xlabel=f"{metric_name(result.headline)}, {headline(result)}, with 95% interval",
        title="Against the baselines",
    )
    return figure


def calibration(result: ComparisonResults) -> Figure | None:
    held_out = result.table("predictions").dropna(subset="fold")
    if held_out.empty or result.kind != "classes":
        return None
    names = [result.verdict["positive"]] if result.verdict["positive"] else result.classes
    bins = int(np.clip(held_out["sample"].nunique() // 25, 3, 10))
    figure, (axes,) = panels()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    lines = []
    for index, name in enumerate(names):
        pairs = pd.DataFrame({"said": held_out[f"p_{name}"], "seen": held_out["truth"] == name})
        means = pairs.groupby(np.ceil(pairs["said"].rank(pct=True) * bins)).mean().to_numpy()
        lines += axes.plot(*means.T, marker=MARKERS[index % len(MARKERS)], ms=4, **line(index))
    legend(axes, lines, names, loc="upper left")
    axes.set(xlabel="Predicted probability", ylabel="Observed share")
    axes.set_title("Calibration of the panel, held-out")
    return figure


def confusion_matrix(result: ComparisonResults) -> Figure | None:
    model, count = "panel" if result.frozen else "borda", len(result.classes)
    own = result.table("classes")
    own = own[(own["model"] == model) & (own["estimate"] == result.estimates[0])]
    if own.empty:
        return None
    counts = own[[f"called {name}" for name in result.classes]].to_numpy(float)
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure, (axes,) = panels(size=(max(4.2, 0.55 * count), max(3.4, 0.5 * count)))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(counts):
        shade = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{round(value, 1):g}", ha="center", va="center", color=shade)
    names = [short(name, 14) for name in result.classes]
    axes.set_xticks(range(count), names, **(SLANTED if count > 2 else {}))
    axes.set_yticks(range(count), names)
    axes.set(xlabel="Predicted", ylabel="True", title=f"{plain_name(model)}, {headline(result)}")
    return figure


def size_curve(result: ComparisonResults) -> Figure | None:
    sizes = result.table("sizes")
    if len(sizes) < 2:
        return None
    figure, (axes,) = panels()
    axes.fill_between(
        sizes["genes"], sizes["low"], sizes["high"], color=colour(0), alpha=0.15, lw=0
    )
    axes.plot(sizes["genes"], sizes["value"], "o-", color=colour(0), ms=4)
    marker = axes.axvline(len(result.table("panels")), color=GREY, linestyle="--", linewidth=1)
    legend(figure, [marker], ["size of the delivered panel"], loc="outside lower center")
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(sizes["genes"], [f"{size:g}" for size in sizes["genes"]])
    axes.set(
        xlabel="Genes",
        ylabel=f"{metric_name(result.headline)}, held-out",
        title="Score against panel size",
    )
    return figure
