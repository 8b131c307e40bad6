"""Figures of survival and of measured values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genequorum.model.predict import RISK_GROUPS
from genequorum.report.figures.style import (
    GREY,
    MARKERS,
    colour,
    legend,
    line,
    panels,
    scatter_classes,
    short,
)
from genequorum.results.load import ComparisonResults

MOST_COHORTS = 8


def kaplan_meier(result: ComparisonResults) -> Figure | None:
    if result.kind != "survival" or (table := result.table("survival_curves")).empty:
        return None
    cohorts = list(table.groupby("cohort"))[:MOST_COHORTS]
    columns = min(len(cohorts), 2)
    rows = -(-len(cohorts) // columns)
    figure = Figure(figsize=(5.4 * columns, 4.2 * rows), layout="constrained")
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=(5, 1) * rows)
    for at, (name, own) in enumerate(cohorts):
        axes = figure.add_subplot(grid[at // columns * 2, at % columns])
        draw_curves(
            axes, figure.add_subplot(grid[at // columns * 2 + 1, at % columns], sharex=axes), own
        )
        title = "Held-out risk groups" + f": {short(name, 30)}" * (len(cohorts) > 1)
        axes.set(title=title, xlabel=f"Time ({short(result.verdict['column'])})")
    return figure


def draw_curves(axes: Axes, below: Axes, table: pd.DataFrame) -> None:
    end = table["time"].max()
    ticks = [at for at in MaxNLocator(7).tick_values(0, end) if 0 <= at <= end]
    lines, names = [], []
    for group, own in table.groupby("risk_group", sort=False):
        index = RISK_GROUPS.index(group)
        steps = (np.append(0, own["time"]), np.append(1, own["survival"]))
        lines += axes.step(*steps, where="post", **line(index))
        axes.fill_between(
            own["time"], own["low"], own["high"], step="post", color=colour(index), alpha=0.12, lw=0
        )
        censored = own[own["censored"] > 0]
        axes.plot(censored["time"], censored["survival"], "|", color=colour(index), ms=4, mew=0.7)
        names.append(f"{group} risk ({own['events'].sum()} events)")
        for tick, count in zip(
            ticks, np.append(own["at_risk"], 0)[np.searchsorted(own["time"], ticks)], strict=True
        ):
            below.text(tick, index, str(count), ha="center", va="center", color=colour(index))
    legend(axes, lines, names, loc="upper right")
    axes.set(ylabel="Survival", ylim=(0, 1.03), xticks=ticks)
    axes.set_xlim(-0.05 * end, 1.03 * end)
    below.set_yticks(range(2), RISK_GROUPS)
    below.set(ylim=(1.5, -0.5), frame_on=False)
    below.set_title("Numbers at risk", loc="left", fontsize=8.5)
    below.tick_params(length=0, labelbottom=False)


def survival_calibration(result: ComparisonResults) -> Figure | None:
    if result.kind != "survival" or (table := result.table("survival_calibration")).empty:
        return None
    figure, (axes,) = panels()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    lines, by_horizon = [], table.groupby("horizon")
    for index, (_, own) in enumerate(by_horizon):
        axes.vlines(own["predicted"], own["low"], own["high"], color=colour(index), alpha=0.4)
        lines += axes.plot(
            own["predicted"],
            own["observed"],
            marker=MARKERS[index % len(MARKERS)],
            ms=4,
            **line(index),
        )
    legend(axes, lines, [f"at {horizon:g}" for horizon in by_horizon.groups], loc="upper left")
    axes.set(xlabel="Predicted survival", ylabel="Observed survival (Kaplan-Meier)")
    axes.set_title("Calibration of the panel, held-out")
    return figure


def predicted_against_observed(result: ComparisonResults) -> Figure | None:
    if result.kind != "value" or (table := result.table("predictions").query("repeat == 1")).empty:
        return None
    figure, (axes,) = panels()
    labels, names = table["cohort"].factorize()
    dots = scatter_classes(axes, table["truth"].to_numpy(), table["prediction"].to_numpy(), labels)
    axes.axline((table["truth"].mean(),) * 2, slope=1, color=GREY, linewidth=0.6)
    if len(names) > 1:
        legend(figure, dots, names, loc="outside lower center", ncols=2)
    axes.set(
        xlabel=f"Observed {short(result.verdict['column'])}",
        ylabel="Predicted",
        title="The panel, held-out",
    )
    return figure
