"""Checks of the normalisation and of batches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.report.figures.genes import draw_pca
from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import COLOURS, GREY, class_style, scatter, series_style

STROKES = "x+12"  # no class has a marker without a fill


def outlying_batches(samples: pd.DataFrame, outlying: pd.DataFrame) -> Plot | None:
    if outlying.empty:
        return None
    worst, marks = outlying.head(len(STROKES)), np.zeros(len(samples), dtype=int)
    for mark, batch in reversed(list(enumerate(worst.itertuples(), 1))):
        marks[samples[batch.kind].to_numpy() == batch.name] = mark
    names = np.array(["", *(worst["kind"] + " " + worst["name"])])
    data = samples[["sample", "pc1", "pc2", "left_out"]].assign(outlying=names[marks])
    plot = Plot("Outlying batches", data)
    styles = [{"color": "#cccccc", "marker": "."}]
    styles += [{"color": COLOURS[at], "marker": STROKES[at]} for at in range(len(worst))]
    marked = draw_pca(plot.axes, samples, marks, styles)[1:]
    for own in marked:
        own.set(markersize=5, markeredgewidth=1, alpha=1)
    plot.key(marked, names[1:].tolist())
    return plot


def cohort_figures(
    samples: pd.DataFrame, key: str, names: Sequence[str], outlying: pd.DataFrame
) -> dict[str, Plot | None]:
    """`samples` has the checks and the components, and `key` is its `class` or its `cohort`."""
    labels = pd.Index(names).get_indexer(samples[key])
    styles = [(class_style if key == "class" else series_style)(at) for at in range(len(names))]

    def plot(title: str, *columns: str) -> Plot:
        return Plot(title, samples[["sample", key, *columns]])

    levels, depth = plot("After normalisation", "q1", "median", "q3"), None
    places = np.argsort(np.lexsort((samples["median"], labels)))
    quartiles = samples[["q1", "q3"]].to_numpy()[places.argsort()].T
    levels.axes.fill_between(np.sort(places), *quartiles, color=GREY, alpha=0.25, lw=0)
    levels.key(scatter(levels.axes, places, samples["median"], labels, styles), names)
    levels.axes.set(xlabel="Samples", ylabel="Median and quartiles of the genes")
    if samples["library_size"].notna().any():
        depth = plot("Depth", "library_size", "factor")
        millions = samples["library_size"] / 1e6
        depth.key(scatter(depth.axes, millions, samples["factor"], labels, styles), names)
        depth.axes.set(xlabel="Library size (millions)", ylabel="TMM factor")
    pca = plot("Principal components of all genes", "pc1", "pc2")
    pca.key(draw_pca(pca.axes, samples, labels, styles), names)
    batches = outlying_batches(samples, outlying)
    return {"normalisation": levels, "depth": depth, "pca": pca, "outlying_batches": batches}
