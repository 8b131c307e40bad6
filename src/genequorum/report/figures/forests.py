"""Forest plots: the score, and each panel gene, in every cohort."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from genequorum.inference.forest import POOLED
from genequorum.report.figures.style import GREY, MARKERS, colour, legend, panels, short
from genequorum.report.names import CHANCE, metric_name, model_names
from genequorum.results.load import ComparisonResults

MOST_GENES = 20
MOST_RIVALS = 3
EFFECTS = {
    "classes": "Standardised difference (Hedges' g)",
    "survival": "Log hazard ratio per SD",
    "value": "Correlation (Fisher's z)",
}


def draw_forest(
    axes: Axes, table: pd.DataFrame, rows: list[str], index: int = 0, shift: float = 0
) -> object:
    """`table` has `value`, `low` and `high`, by cohort."""
    own, places = table.reindex(rows), np.arange(len(rows)) + shift
    axes.hlines(places, own["low"], own["high"], color=colour(index), linewidth=1.1)
    style: dict[str, Any] = {"color": colour(index), "marker": MARKERS[index], "linestyle": ""}
    axes.plot(own["value"].iloc[-1], places[-1], ms=7.5 * (rows[-1] == POOLED), **style)
    return axes.plot(own["value"], places, ms=4, **style)[0]


def label_rows(axes: Axes, rows: list[str], shown: bool = True) -> None:
    axes.set_yticks(range(len(rows)), [short(row, 26) * shown for row in rows], fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def score_forest(result: ComparisonResults) -> Figure | None:
    table = result.table("by_cohort")
    table = table[table["metric"] == result.headline]
    if table.empty:
        return None
    external = table["procedure"].isin(["frozen", "bridged"])
    table["cohort"] += np.where(external, " (external)", "")
    pooled, names = result.models("held_out"), model_names(result)
    rivals = pooled.query("role in ('signature', 'combined')").index[:MOST_RIVALS]
    last = POOLED if (~external).any() else "training, held-out"
    rows, models = (
        [*table["cohort"].unique(), last],
        ["panel", *rivals[: MOST_RIVALS * (~external).any()]],
    )
    figure, (axes,) = panels(size=(5.8, 1.3 + len(rows) * (0.16 + 0.11 * len(models))))
    marks = []
    for index, model in enumerate(models):
        own = pd.concat(
            [
                table[table["model"] == model].set_index("cohort"),
                pooled.loc[[model]].set_axis([last]),
            ]
        )
        marks.append(draw_forest(axes, own, rows, index, 0.2 * (index - (len(models) - 1) / 2)))
    axes.axvline(CHANCE[result.kind], color=GREY, linewidth=0.6)
    label_rows(axes, rows)
    axes.set(xlabel=f"{metric_name(result.headline)}, with 95% interval", title="By cohort")
    legend(figure, marks, [names[model] for model in models], loc="outside lower center", ncols=2)
    return figure


def gene_forests(result: ComparisonResults) -> Figure | None:
    table = result.table("gene_effects").rename(columns={"effect": "value"})
    genes = list(table.groupby("gene", sort=False))[:MOST_GENES]
    if not genes:
        return None
    rows = [*table["cohort"][table["cohort"] != POOLED].unique(), POOLED]
    figure, grid = panels(len(genes), columns=5, size=(2.0, 0.65 + 0.16 * len(rows)))
    figure.set_figwidth(figure.get_figwidth() + 1.2)
    reach = 1.3 * np.abs(table["value"]).quantile(0.98)
    for at, (axes, (_, own)) in enumerate(zip(grid, genes, strict=True)):
        draw_forest(axes, own.set_index("cohort"), rows)
        axes.axvline(0, color=GREY, linewidth=0.6)
        label_rows(axes, rows, at % 5 == 0)
        title = short(own["symbol"].iloc[0], 18)
        title += "" if result.verdict["positive"] else f"\n{short(own['in_class'].iloc[0], 18)}"
        axes.set(
            title=title, xlim=np.array([-1, 1]) * max(reach, 1.1 * np.abs(own["value"]).max(), 0.01)
        )
        axes.xaxis.set_major_locator(MaxNLocator(3, symmetric=True))
    figure.supxlabel(f"{EFFECTS[result.kind]}, with 95% interval", fontsize=9)
    return figure
