"""Checks of the normalisation and of batches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from genequorum.report.figures.genes import draw_pca
from genequorum.report.figures.style import GREY, legend, panels, scatter_classes


def normalisation(checks: pd.DataFrame, labels: np.ndarray, classes: Sequence[str]) -> Figure:
    counts = checks["library_size"].notna().any()
    figure, grid = panels(1 + counts, size=(4.6, 3.4))
    places = np.argsort(np.lexsort((checks["median"], labels)))
    grid[0].vlines(places, checks["q1"], checks["q3"], color=GREY, alpha=0.25, linewidth=0.8)
    dots = scatter_classes(grid[0], places, checks["median"].to_numpy(), labels)
    grid[0].set(xlabel="Samples", ylabel="Median and quartiles of the genes")
    grid[0].set_title("After normalisation")
    if counts:
        millions = checks["library_size"].to_numpy() / 1e6
        scatter_classes(grid[1], millions, checks["factor"].to_numpy(), labels)
        grid[1].set(xlabel="Library size (millions)", ylabel="TMM factor", title="Depth")
    legend(figure, dots, classes, loc="outside lower center", ncols=4, markerscale=1.6)
    return figure


def overview(
    components: pd.DataFrame,
    samples: pd.DataFrame,
    labels: np.ndarray,
    classes: Sequence[str],
    outlying: pd.DataFrame,
) -> Figure:
    figure, grid = panels(1 + bool(len(outlying)), size=(4.6, 3.6))
    dots = draw_pca(grid[0], components, labels, "All samples, all genes")
    legend(figure, dots, classes, loc="outside lower center", ncols=4, markerscale=1.6)
    if len(outlying):
        worst = outlying.head(4)
        marks = np.zeros(len(labels), dtype=int)
        for mark, batch in reversed(list(enumerate(worst.itertuples(), 1))):
            marks[samples[batch.kind].to_numpy() == batch.name] = mark
        dots = draw_pca(grid[1], components, marks, "Outlying batches")
        dots[0].set(color=GREY, alpha=0.3)
        names = list(worst["kind"] + " " + worst["name"])
        legend(grid[1], dots[1:], names[: len(dots) - 1], markerscale=1.6)
    return figure
