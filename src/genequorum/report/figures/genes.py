"""Figures of the searches and of the genes that they chose."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from genequorum.report.figures.style import (
    GREY,
    SLANTED,
    colour,
    legend,
    line,
    panels,
    scatter_classes,
    short,
)
from genequorum.report.names import model_names, plain_name
from genequorum.results.load import ComparisonResults
from genequorum.splits.scaling import standardised


def labels_of(table: pd.DataFrame, classes: list[str]) -> np.ndarray:
    return pd.Index(classes).get_indexer(table["class"])


def draw_pca(axes: Axes, components: pd.DataFrame, labels: np.ndarray, title: str) -> list:
    first, second = components[["share1", "share2"]].iloc[0]
    axes.set(title=title, xlabel=f"PC1 ({first:.0%})", ylabel=f"PC2 ({second:.0%})")
    return scatter_classes(axes, components["pc1"].to_numpy(), components["pc2"].to_numpy(), labels)


def pca(result: ComparisonResults) -> Figure:
    sets, names = result.table("pca").groupby("gene_list", sort=False), model_names(result)
    figure, grid = panels(len(sets), columns=4 if len(sets) == 4 else 3, size=(3.7, 3.4))
    for axes, (name, own) in zip(grid, sets, strict=True):
        title = f"{names[name]}\n{own['genes'].iloc[0]:,} genes, apparent" if name else "All genes"
        dots = draw_pca(axes, own, labels_of(own, result.classes), title)
    legend(figure, dots, result.classes, loc="outside lower center", ncols=4, markerscale=1.6)
    return figure


def votes(result: ComparisonResults) -> Figure:
    own = result.table("votes").query("variant == ''")
    figure, (axes,) = panels()
    bars = axes.bar(own["votes"], own["genes"], color=colour(5))
    chance = axes.plot(own["votes"], own["by_chance"], "o-", color="black", ms=3, linewidth=1)
    legend(axes, [bars, *chance], ["observed", "random voters"])
    if own["genes"].max() > 200:
        axes.set_yscale("symlog", linthresh=1)
        axes.set_ylim(0, 6 * own["genes"].max())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Votes", ylabel="Genes", title="Votes against chance")
    return figure


def convergence(result: ComparisonResults) -> Figure:
    by_fitness = result.table("convergence").groupby("classifier", sort=False)
    size = (4.2, 3.4) if len(by_fitness) == 1 else (2.7, 2.9)
    figure, grid = panels(len(by_fitness), columns=4 if len(by_fitness) == 4 else 3, size=size)
    for axes, (classifier, traces) in zip(grid, by_fitness, strict=True):
        lines = []
        for index, (_, own) in enumerate(traces.groupby("selector", sort=False)):
            lines += axes.plot(*own[["evaluations", "cost"]].to_numpy().T, **line(index))
        axes.set(xlabel="Evaluations", title=f"{plain_name(classifier)} fitness")
    grid[0].set_ylabel("Best cost so far")
    names = [plain_name(selector) for selector in traces["selector"].unique()]
    legend(figure, lines, names, loc="outside lower center", ncols=min(8, 4 * len(by_fitness)))
    return figure


def shown_genes(result: ComparisonResults) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Genes x samples, the samples' classes, and the genes' names."""
    table = result.table("panel_values")
    values = table.drop(columns="class").to_numpy(float).T
    symbols = [short(symbol, 20) for symbol in result.table("panels")["symbol"][: len(values)]]
    return values, labels_of(table, result.classes), symbols


def heat_map(result: ComparisonResults) -> Figure | None:
    values, labels, symbols = shown_genes(result)
    if not symbols:
        return None
    scaled = standardised(values)[:, np.argsort(labels, kind="stable")]
    figure, (axes,) = panels(size=(8.4, 1.2 + 0.17 * max(len(symbols), 6)))
    image = axes.imshow(scaled, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    sizes = np.bincount(labels, minlength=len(result.classes))
    for edge in sizes.cumsum()[:-1]:
        axes.axvline(edge - 0.5, color="black", linewidth=1.2)
    names = [short(name, 14) * bool(size) for name, size in zip(result.classes, sizes, strict=True)]
    axes.set_xticks(sizes.cumsum() - sizes / 2 - 0.5, names, **(SLANTED if len(sizes) > 4 else {}))
    axes.set_yticks(range(len(symbols)), symbols, fontsize=8)
    figure.colorbar(image, label="z-score", fraction=0.03, pad=0.01)
    return figure


def box_plots(result: ComparisonResults) -> Figure | None:
    values, labels, symbols = shown_genes(result)
    if not symbols:
        return None
    figure, (axes,) = panels(size=(8.4, 3.4))
    count, boxes = len(result.classes), []
    width = 0.8 / count
    for label in range(count):
        # Drawn as a few collections: Axes.boxplot makes seven artists for each box.
        own = values[:, labels == label] if label in labels else values * np.nan
        low, first, median, third, high = np.percentile(own, [5, 25, 50, 75, 95], axis=1)
        places = np.arange(len(symbols)) - 0.4 + width * (label + 0.5)
        axes.vlines(places, low, high, color=GREY, linewidth=0.8, zorder=0)
        boxes.append(axes.bar(places, third - first, 0.85 * width, first, color=colour(label)))
        axes.hlines(median, places - 0.43 * width, places + 0.43 * width, color="black", lw=1)
    axes.use_sticky_edges = False
    axes.set_xticks(range(len(symbols)), symbols, rotation=45, ha="right", fontsize=8)
    axes.set_ylabel("Normalised value")
    legend(figure, boxes, result.classes, loc="outside lower center", ncols=4)
    return figure
