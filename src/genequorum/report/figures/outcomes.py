"""Figures of survival and of measured values."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import GREY, line, scatter, series_style, short
from genequorum.results.load import ComparisonResults


def kaplan_meier(result: ComparisonResults) -> dict[str, Plot]:
    """A figure for each cohort. Those after the first are numbered."""
    if result.kind != "survival":
        return {}
    cohorts = list(result.table("survival_curves").groupby("cohort"))
    return {
        "kaplan_meier" + f"_{at}" * (at > 1): risk_groups(
            own, "Held-out risk groups" + f" in {name}" * (len(cohorts) > 1), result
        )
        for at, (name, own) in enumerate(cohorts, 1)
    }


def risk_groups(table: pd.DataFrame, title: str, result: ComparisonResults) -> Plot:
    from genequorum.model.predict import RISK_GROUPS  # which other outcomes can spare

    plot = Plot(title, table, 3.5, 2, nrows=2, ncols=1, height_ratios=(7, 1))
    (axes, below), end = plot.grid, table["time"].max()
    ticks = [at for at in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= at <= end]
    lines, names = [], []
    for group, own in table.groupby("risk_group", sort=False):
        index = RISK_GROUPS.index(group)
        style = line(series_style(index))
        colour, times = style["color"], own["time"]
        lines += axes.step([0, *times], [1, *own["survival"]], where="post", **style)
        axes.fill_between(
            times, own["low"], own["high"], step="post", color=colour, alpha=0.12, lw=0
        )
        censored = own[own["censored"] > 0]
        axes.plot(censored["time"], censored["survival"], "|", color=colour, ms=4, mew=0.6)
        names.append(f"{group} risk ({own['events'].sum()} events)")
        at_risk = np.append(own["at_risk"], 0)[np.searchsorted(times, ticks)]
        for tick, count in zip(ticks, at_risk, strict=True):
            below.text(tick, index, str(count), ha="center", va="center", color=colour)
    plot.key(lines, names)
    span = (-0.08 * end, 1.03 * end)
    axes.set(ylabel="Survival", ylim=(0, 1.03), xticks=ticks, xlim=span)
    axes.set_xlabel(f"Time ({short(result.verdict['column'], 34, 1)})")
    below.set_yticks(range(2), RISK_GROUPS)
    below.set(ylim=(1.5, -0.5), xlim=span, xticks=[], frame_on=False)
    below.set_title("Numbers at risk", loc="left")
    below.tick_params(length=0)
    return plot


def predicted_against_observed(result: ComparisonResults) -> Plot | None:
    if result.kind != "value" or (table := result.table("patients")).empty:
        return None
    plot = Plot(
        "The panel's held-out predictions", table[["cohort", "sample", "truth", "prediction"]]
    )
    names = result.table("predictions").dropna(subset="fold")["cohort"].unique().tolist()
    labels = pd.Index(names).get_indexer(table["cohort"])
    styles = [series_style(at) for at in range(len(names))]
    marks = scatter(plot.axes, table["truth"], table["prediction"], labels, styles)
    plot.axes.axline((table["truth"].mean(),) * 2, slope=1, color=GREY, linewidth=0.6)
    if len(names) > 1:
        plot.key(marks, names)
    plot.axes.set(xlabel=f"Observed {short(result.verdict['column'], 34, 1)}", ylabel="Predicted")
    return plot
