"""Figures of the genes that were chosen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import GREY, class_style, scatter, short
from genequorum.report.names import model_names
from genequorum.results.load import ComparisonResults
from genequorum.splits.scaling import standardised

PERCENTILES = (5, 25, 50, 75, 95)
MOST_BOXES = 80


def class_styles(result: ComparisonResults) -> dict[str, dict[str, Any]]:
    used = result.table("samples_used")
    return {name: class_style(at - 1) for name, at in used[["class", "class_number"]].to_numpy()}


def labels_of(table: pd.DataFrame, classes: list[str]) -> np.ndarray:
    return pd.Index(classes).get_indexer(table["class"])


def draw_pca(
    axes: Axes, components: pd.DataFrame, labels: np.ndarray, styles: Sequence[dict[str, Any]]
) -> list:
    first, second = components[["share1", "share2"]].iloc[0]
    axes.set(xlabel=f"PC1 ({first:.0%})", ylabel=f"PC2 ({second:.0%})")
    return scatter(axes, components["pc1"], components["pc2"], labels, styles)


def pca(result: ComparisonResults) -> Plot:
    table, names, styles = result.table("pca"), model_names(result), class_styles(result)
    sets = table.groupby("gene_list", sort=False)
    data = table.assign(gene_list=table["gene_list"].replace("", "all genes"))
    data = data[["gene_list", "sample", "class", "pc1", "pc2"]]
    plot = Plot("Principal components, apparent", data, 2.3 if len(sets) > 1 else 2.9, len(sets))
    for axes, (name, own) in zip(plot.grid, sets, strict=True):
        marks = draw_pca(axes, own, labels_of(own, result.classes), [*styles.values()])
        title = short(names[name], 22) if name else "All genes"
        axes.set(title=f"{title}\n{own['genes'].iloc[0]:,} genes", xticks=[], yticks=[])
    plot.key(marks, result.classes)
    return plot


def shown_genes(result: ComparisonResults) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """The samples in the order of their classes, their genes x samples, and the genes' names."""
    table = result.table("panel_values")
    table = table.iloc[np.argsort(labels_of(table, result.classes), kind="stable")]
    values = table.filter(like="rank_").to_numpy(float).T
    symbols = result.table("panels")["symbol"][: len(values)].tolist()
    return table[["sample", "class"]].reset_index(drop=True), values, symbols


def name_genes(axes: Axes, symbols: Sequence[str]) -> None:
    axes.set_yticks(range(len(symbols)), [short(symbol, 20, 1) for symbol in symbols])
    axes.set_ylim(len(symbols) - 0.5, -0.5)
    axes.tick_params("y", length=0)


def heat_map(result: ComparisonResults) -> Plot | None:
    samples, values, symbols = shown_genes(result)
    if not symbols:
        return None
    scaled = standardised(values)
    data = pd.concat([samples, pd.DataFrame(scaled.T.round(2), columns=symbols)], axis=1)
    plot = Plot("The panel's genes, as z-scores", data, 0.4 + 0.16 * max(len(symbols), 8))
    axes = plot.axes
    # Green and purple, because blue and red would look like two of the classes.
    image = axes.imshow(scaled, "PRGn_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    sizes = np.bincount(labels_of(samples, result.classes), minlength=len(result.classes))
    ends, styles = sizes.cumsum() - 0.5, class_styles(result).values()
    bars = [
        axes.barh(len(symbols), size, 0.6, end - size, color=style["color"])
        for size, end, style in zip(sizes, ends, styles, strict=True)
    ]
    axes.vlines(ends[:-1], -0.5, len(symbols) + 0.3, color="black", linewidth=0.8)
    name_genes(axes, symbols)
    axes.set(xticks=[], xlabel="Samples, in the order of the key", frame_on=False)
    axes.set_ylim(len(symbols) + 0.3, -0.5)
    plot.figure.colorbar(image, fraction=0.04, pad=0.02, aspect=30, ticks=[-3, 0, 3])
    plot.key(bars, result.classes)
    return plot


def box_plots(result: ComparisonResults) -> Plot | None:
    samples, values, symbols = shown_genes(result)
    if not symbols:
        return None
    groups = samples.groupby("class", sort=False).indices
    symbols = symbols[: max(MOST_BOXES // len(groups), 1)]
    levels = {
        name: pd.DataFrame(
            np.percentile(values[: len(symbols), members], PERCENTILES, axis=1).T,
            pd.Index(symbols, name="gene"),
            [f"percentile_{own}" for own in PERCENTILES],
        )
        for name, members in groups.items()
    }
    row = 0.06 + 0.05 * len(groups)
    data = pd.concat(levels, names=["class"]).reset_index()
    plot = Plot("The panel's genes, by group", data, 0.6 + row * max(len(symbols), 8))
    axes, styles, width, boxes = plot.axes, class_styles(result), 0.8 / len(groups), []
    for at, (name, own) in enumerate(levels.items()):
        # Drawn as a few collections: Axes.boxplot makes seven artists for each box.
        low, first, median, third, high = own.to_numpy().T
        places = np.arange(len(symbols)) - 0.4 + width * (at + 0.5)
        axes.hlines(places, low, high, color=GREY, linewidth=0.7)
        thick = 72 * row * width * 0.9
        boxes.append(axes.hlines(places, first, third, color=styles[name]["color"], lw=thick))
        axes.vlines(median, places - width / 2, places + width / 2, color="black", linewidth=0.9)
    name_genes(axes, symbols)
    axes.set_xlabel("Normalised value")
    plot.key(boxes, list(groups))
    return plot
