"""Forest plots: the score, and each panel gene, in every cohort."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import GREY, dots, series_style, short
from genequorum.report.names import CHANCE, metric_name, model_names
from genequorum.results.layout import EXTERNAL
from genequorum.results.load import ComparisonResults

MOST_GENES = 20
MOST_RIVALS = 3
EFFECTS = {
    "classes": "standardised difference (Hedges' g)",
    "survival": "log hazard ratio per SD",
    "value": "correlation (Fisher's z)",
}


def draw_forest(
    axes: Axes, table: pd.DataFrame, places: np.ndarray, style: dict[str, Any]
) -> object:
    """`table` has `value`, `low` and `high`."""
    axes.hlines(places, table["low"], table["high"], style["color"], lw=0.7 * style["linewidth"])
    return axes.plot(table["value"], places, **dots(style))[0]


def label_rows(axes: Axes, rows: Sequence[str], chance: float) -> None:
    axes.axvline(chance, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def score_forest(result: ComparisonResults) -> Plot | None:
    table = result.table("by_cohort")
    table = table[table["metric"] == result.headline]
    if table.empty:
        return None
    external = table["procedure"].isin(EXTERNAL)
    table = table.assign(cohort=table["cohort"] + np.where(external, " (external)", ""))
    pooled, names = result.models("held_out"), model_names(result)
    rivals = pooled.query("role in ('signature', 'combined')").index[:MOST_RIVALS]
    models = ["panel", *rivals[: MOST_RIVALS * (~external).any()]]
    last = "Pooled" if (~external).any() else "training, held-out"
    rows = [*table["cohort"][~external].unique(), last, *table["cohort"][external].unique()]
    data = pd.concat([table, pooled.reset_index().assign(cohort=last)])
    data = data[data["model"].isin(models)][["cohort", "model", "metric", "value", "low", "high"]]
    height = 0.7 + len(rows) * max(0.32, 0.12 * len(models))
    plot = Plot(f"{metric_name(result.headline)} by cohort, with 95% intervals", data, height)
    marks = []
    for at, model in enumerate(models):
        own = data[data["model"] == model].set_index("cohort").reindex(rows)
        places = np.arange(len(rows)) + 0.2 * (at - (len(models) - 1) / 2)
        marks.append(draw_forest(plot.axes, own, places, series_style(at)))
    plot.axes.axhspan(rows.index(last) - 0.5, rows.index(last) + 0.5, color="#eeeeee", zorder=0)
    label_rows(plot.axes, [short(row, 26) for row in rows], CHANCE[result.kind])
    plot.axes.set_xlabel(metric_name(result.headline))
    if len(models) > 1:
        plot.key(marks, [names[model] for model in models])
    return plot


def gene_forests(result: ComparisonResults) -> Plot | None:
    """A band for each gene, which holds a line for each cohort and then the pooled one."""
    table = result.table("gene_effects")
    genes = table.drop_duplicates("gene")[:MOST_GENES]
    if genes.empty:
        return None
    table = table[table["gene"].isin(genes["gene"])]
    pooled = table["cohort"].iloc[-1]
    cohorts = [*table["cohort"][table["cohort"] != pooled].unique(), pooled]
    half = -(-len(genes) // 2) if len(genes) > 6 else len(genes)
    parts = [genes[start : start + half] for start in range(0, len(genes), half)]
    title = f"Each gene's {EFFECTS[result.kind]} by cohort, with 95% intervals"
    plot = Plot(title, table, 0.4 + half * max(0.34, 0.06 * len(cohorts)), len(parts))
    # One tiny cohort's interval must not squeeze all the others.
    widest = min(table[["low", "high"]].abs().max(axis=None), 2 * table["effect"].abs().max())
    reach = 1.03 * max(0.01, widest)
    table = table.rename(columns={"effect": "value"})
    for axes, part in zip(plot.grid, parts, strict=True):
        marks = []
        for at, cohort in enumerate(cohorts):
            own = table[table["cohort"] == cohort].set_index("gene").reindex(part["gene"])
            style = series_style(at) | {"markersize": 2.5, "linewidth": 0.9}
            style = series_style(0) | {"marker": "D", "mfc": "white"} if cohort == pooled else style
            places = np.arange(len(part)) + 0.8 * ((at + 0.5) / len(cohorts) - 0.5)
            marks.append(draw_forest(axes, own, places, style))
        axes.hlines(np.arange(1, len(part)) - 0.5, -reach, reach, "#dddddd", lw=0.5)
        names = [
            short(own.symbol, 12, 1)
            + f"\n{short(own.in_class, 10, 1)}" * (not result.verdict["positive"])
            for own in part.itertuples()
        ]
        label_rows(axes, names, 0)
        axes.set_xlim(-reach, reach)
    plot.key(marks, cohorts)
    return plot
