"""Figures of the searches and their votes."""

from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from genequorum.report.figures.plot import Plot
from genequorum.report.figures.style import line, series_style, short
from genequorum.report.names import plain_name
from genequorum.results.load import ComparisonResults


def votes(result: ComparisonResults) -> Plot:
    own = result.table("votes").query("variant == ''")[["votes", "genes", "by_chance"]]
    plot = Plot("Votes against chance", own)
    axes = plot.axes
    edges = [*own["votes"] - 0.5, own["votes"].max() + 0.5]
    bars = axes.stairs(own["genes"], edges, fill=True, color="#bbbbbb")
    chance = axes.plot(own["votes"], own["by_chance"], **series_style(0))
    plot.key([bars, *chance], ["observed", "random voters"])
    if own["genes"].max() > 200:
        axes.set_yscale("symlog", linthresh=1)
        axes.minorticks_off()
        axes.set_ylim(0, 2 * own["genes"].max())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set(xlabel="Votes", ylabel="Genes")
    return plot


def convergence(result: ComparisonResults) -> Plot:
    table = result.table("convergence")
    by_fitness = table.groupby("classifier", sort=False)
    count = len(by_fitness)
    plot = Plot("Best cost so far, by evaluations", table, 2.9 if count == 1 else 1.4, count)
    for axes, (classifier, traces) in zip(plot.grid, by_fitness, strict=True):
        lines = [
            axes.plot(own["evaluations"], own["cost"], **line(series_style(at)))[0]
            for at, (_, own) in enumerate(traces.groupby("selector", sort=False))
        ]
        axes.set_title(short(f"{plain_name(classifier)} fitness"))
    plot.key(lines, [plain_name(selector) for selector in traces["selector"].unique()])
    return plot
