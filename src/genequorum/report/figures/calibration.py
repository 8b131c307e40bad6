"""Figures of whether the predicted risks can be trusted, and whether acting on them would help."""

import numpy as np
import pandas as pd

from genequorum.report.figures.genes import class_styles
from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import GREY, line, series_style, short
from genequorum.report.names import model_names
from genequorum.results.layout import EVERYONE
from genequorum.results.load import ComparisonResults


def calibration_plot(data: pd.DataFrame, predicted: str, observed: str) -> Plot:
    plot = Plot("Calibration of the panel, held-out", data)
    plot.axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    plot.axes.set(xlabel=predicted, ylabel=observed)
    return plot


def of_classes(result: ComparisonResults) -> Plot | None:
    if result.kind != "classes" or not result.frozen:
        return None
    held_out, styles = result.table("predictions").dropna(subset="fold"), class_styles(result)
    names = [result.verdict["positive"]] if result.verdict["positive"] else result.classes
    bins, curves = int(np.clip(held_out["sample"].nunique() // 25, 3, 10)), {}
    for name in names:
        said = held_out[f"p_{name}"]
        pairs = pd.DataFrame({"predicted": said, "observed": held_out["truth"] == name})
        curves[name] = pairs.groupby(np.ceil(said.rank(pct=True) * bins).to_numpy()).mean()
    data = pd.concat(curves, names=["class"]).reset_index("class")
    plot = calibration_plot(data, "Predicted probability", "Observed share")
    lines = [plot.axes.plot(*own.to_numpy().T, **styles[name])[0] for name, own in curves.items()]
    plot.key(lines, names)
    return plot


def of_survival(result: ComparisonResults) -> Plot | None:
    if result.kind != "survival" or (table := result.table("survival_calibration")).empty:
        return None
    plot = calibration_plot(table, "Predicted survival", "Observed survival (Kaplan-Meier)")
    lines, by_horizon = [], table.groupby("horizon")
    for at, (_, own) in enumerate(by_horizon):
        style = series_style(at)
        plot.axes.vlines(own["predicted"], own["low"], own["high"], style["color"], alpha=0.4)
        lines += plot.axes.plot(own["predicted"], own["observed"], **style)
    plot.key(lines, [f"at {horizon:g}" for horizon in by_horizon.groups])
    return plot


def decision_curve(result: ComparisonResults) -> Plot | None:
    """A pair and survival set the models against each other; several classes show the panel's."""
    if (table := result.table("decision_curves")).empty:
        return None
    plot, names = Plot("Decision curve, held-out", table), model_names(result)
    event, shown = result.verdict["positive"] or "each class", table
    if result.kind == "survival":
        horizons = table["horizon"].unique()
        shown = table[table["horizon"] == (middle := horizons[len(horizons) // 2])]
        event = f"an event by {middle:g}"
    axes, key = plot.axes, {}

    def draw(own: pd.DataFrame, style: dict) -> object:
        return axes.plot(own["threshold"], own["net_benefit"], **line(style))[0]

    models = dict(iter(shown.groupby("model", sort=False)))
    everyone, thin = models.pop(EVERYONE), {"color": GREY, "linestyle": "-", "linewidth": 0.7}
    if result.verdict["positive"]:
        key = {names[m]: draw(own, series_style(at)) for at, (m, own) in enumerate(models.items())}
        key["Treat all"] = draw(everyone, thin)
    for name, style in {} if key else class_styles(result).items():
        key[name] = draw(models["panel"][models["panel"]["class"] == name], style)
        draw(everyone[everyone["class"] == name], style | {"linewidth": 0.5, "linestyle": "-"})
    nobody = axes.axhline(0, color=GREY, linewidth=1, linestyle=":")
    top = 1.08 * max(shown["net_benefit"].max(), 0.01)
    axes.set(xlim=(0, 1), ylim=(-0.15 * top, top), ylabel="Net benefit")
    axes.set_xlabel(short(f"Risk of {event} at which to act", 42, 3))
    plot.key([*key.values(), nobody], [*key, "Treat none"])
    return plot
