"""Figures of the searches and of the genes that they chose."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from sklearn.utils.extmath import randomized_svd

from genequorum.evidence.findings import Findings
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
from genequorum.report.names import model_name
from genequorum.search.job import Selection
from genequorum.splits.groups import profiles
from genequorum.splits.training import Scaling

MOST_SHOWN = 20


def draw_pca(axes: Axes, values: np.ndarray, labels: np.ndarray, title: str) -> list:
    scaled = profiles(values)
    vectors, lengths, _ = randomized_svd(scaled.T, min(2, len(scaled)), random_state=0)
    scores, shares = vectors * lengths, lengths**2 / max((scaled**2).sum(), 1e-12)
    axes.set(title=title, xlabel=f"PC1 ({shares[0]:.0%})", ylabel=f"PC2 ({shares[-1]:.0%})")
    return scatter_classes(axes, scores[:, 0], scores[:, -1], labels)


def pca(findings: Findings) -> Figure:
    data = findings.data
    sets = {"All genes": data.values} | {
        f"{model_name(name)}\n{len(genes):,} genes, apparent": data.values[genes]
        for name, genes in findings.gene_lists().items()
        if len(genes) > 1
    }
    figure, grid = panels(len(sets), columns=4 if len(sets) == 4 else 3, size=(3.7, 3.4))
    for axes, (title, values) in zip(grid, sets.items(), strict=True):
        dots = draw_pca(axes, values, data.labels, title)
    legend(figure, dots, findings.classes, loc="outside lower center", ncols=4, markerscale=1.6)
    return figure


def votes(table: pd.DataFrame) -> Figure:
    own = table[table["variant"] == ""]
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


def convergence(selections: Sequence[Selection], evaluations: int) -> Figure:
    classifiers = list(dict.fromkeys(one.classifier for one in selections))
    selectors = list(dict.fromkeys(one.selector for one in selections))
    size = (4.2, 3.4) if len(classifiers) == 1 else (2.7, 2.9)
    figure, grid = panels(len(classifiers), columns=4, size=size)
    for axes, classifier in zip(grid, classifiers, strict=True):
        lines = []
        for index, selector in enumerate(selectors):
            own = [
                s.trace for s in selections if (s.selector, s.classifier) == (selector, classifier)
            ]
            trace = np.mean(own, axis=0)
            spent = np.linspace(0, evaluations, len(trace) + 1)[1:]
            lines += axes.plot(spent, trace, **line(index))
        axes.set(xlabel="Evaluations", title=f"{model_name(classifier)} fitness")
    grid[0].set_ylabel("Best cost so far")
    names = [model_name(selector) for selector in selectors]
    legend(figure, lines, names, loc="outside lower center", ncols=min(8, 4 * len(classifiers)))
    return figure


def shown_genes(findings: Findings) -> tuple[np.ndarray, list[str]]:
    genes = findings.panels[0].genes[:MOST_SHOWN]
    symbols = [short(symbol, 20) for symbol in findings.genes["symbol"].iloc[genes]]
    return findings.data.values[genes], symbols


def heat_map(findings: Findings) -> Figure | None:
    values, symbols = shown_genes(findings)
    if not symbols:
        return None
    labels = findings.data.labels
    scaled = Scaling.fit(values).apply(values)[:, np.argsort(labels, kind="stable")]
    figure, (axes,) = panels(size=(8.4, 1.2 + 0.17 * max(len(symbols), 6)))
    image = axes.imshow(scaled, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    sizes = np.bincount(labels)
    for edge in sizes.cumsum()[:-1]:
        axes.axvline(edge - 0.5, color="black", linewidth=1.2)
    names = [short(name, 14) for name in findings.classes]
    axes.set_xticks(sizes.cumsum() - sizes / 2 - 0.5, names, **(SLANTED if len(sizes) > 4 else {}))
    axes.set_yticks(range(len(symbols)), symbols, fontsize=8)
    figure.colorbar(image, label="z-score", fraction=0.03, pad=0.01)
    return figure


def box_plots(findings: Findings) -> Figure | None:
    values, symbols = shown_genes(findings)
    if not symbols:
        return None
    figure, (axes,) = panels(size=(8.4, 3.4))
    count, boxes = len(findings.classes), []
    width = 0.8 / count
    for label in range(count):
        # Drawn as a few collections: Axes.boxplot makes seven artists for each box.
        own = values[:, findings.data.labels == label]
        low, first, median, third, high = np.percentile(own, [5, 25, 50, 75, 95], axis=1)
        places = np.arange(len(symbols)) - 0.4 + width * (label + 0.5)
        axes.vlines(places, low, high, color=GREY, linewidth=0.8, zorder=0)
        boxes.append(axes.bar(places, third - first, 0.85 * width, first, color=colour(label)))
        axes.hlines(median, places - 0.43 * width, places + 0.43 * width, color="black", lw=1)
    axes.use_sticky_edges = False
    axes.set_xticks(range(len(symbols)), symbols, rotation=45, ha="right", fontsize=8)
    axes.set_ylabel("Normalised value")
    legend(figure, boxes, findings.classes, loc="outside lower center", ncols=4)
    return figure
