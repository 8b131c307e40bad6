"""A figure with its title, key and data, and the three files that it is saved as."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from PIL import Image

from genequorum.artifacts import atomic, write_tsv
from genequorum.report.figures.fonts import FALLBACKS, use_lean_font
from genequorum.report.figures.style import short

WIDTH = 4.0  # inches: a journal's column, and a phone's screen
DPI = 300
LETTERS = 52  # that fit across
MARGIN = 0.06


class Plot:
    """Every figure has one width, and grows downwards."""

    def __init__(
        self, title: str, data: pd.DataFrame, height: float = 2.9, count: int = 1, **grid: Any
    ) -> None:
        """`height` is of one row of axes. Several stand two abreast, unless `grid` says else."""
        use_lean_font()
        self.title, self.data, self.note = title, data, ""
        grid = grid or {"nrows": -(-count // 2), "ncols": min(count, 2)}
        self.figure = Figure((WIDTH, height * -(-count // 2)), DPI)
        self.canvas, cells = FigureCanvasAgg(self.figure), self.figure.add_gridspec(**grid)
        self.grid = [self.figure.add_subplot(cells[at]) for at in range(count)]
        self.axes = self.grid[0]
        # Ticks are most of the work of drawing.
        for axis in (axis for axes in self.grid for axis in (axes.xaxis, axes.yaxis)):
            axis.set_major_locator(MaxNLocator(6 if grid["ncols"] == 1 else 3, steps=[1, 2, 5, 10]))

    def key(self, handles: Sequence[Any], names: Sequence[str]) -> None:
        """Below the axes, where it hides nothing."""
        # The leading space keeps a name that starts with `_`, which Matplotlib would hide.
        labels = [f" {short(name, 44)}" for name in names]
        for columns in range(min(len(labels), 62 // (6 + max(map(len, labels)))), 0, -1):
            key = self.figure.legend(handles, labels, loc="lower center", ncols=columns)
            if columns == 1 or key.get_window_extent().width < (WIDTH - 2 * MARGIN) * DPI:
                return
            key.remove()
        self.figure.legend(handles, labels, loc="lower center")

    def lay_out(self, subject: str) -> None:
        """Once, and in one pass, for both the PNG and the PDF."""
        figure = self.figure
        lines = (short(own, LETTERS, 4) for own in (subject, self.title, self.note) if own)
        heading = figure.text(MARGIN / WIDTH, 1, "\n".join(lines), va="top", size=9)
        for mark in (own for key in figure.legends for own in key.get_lines()):
            mark.set(alpha=1, markersize=4.5)  # however faint a dense scatter's points are
        if FALLBACKS:
            for text in figure.findobj(Text):
                text.set_fontfamily(matplotlib.rcParams["font.family"])
        above = heading.get_window_extent().height / DPI + MARGIN
        below = sum(own.get_window_extent().height / DPI + MARGIN for own in figure.legends)
        height = round(figure.get_figheight() + above + below, 2)
        figure.set_figheight(height)
        heading.set_y(1 - MARGIN / height)
        TightLayoutEngine(pad=0.7, rect=(0, below / height, 1, 1 - above / height)).execute(figure)

    def save(self, path: Path) -> None:
        """`path` has no suffix."""
        self.canvas.draw()
        with atomic(path.with_suffix(".png")) as scratch:
            picture = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")
            picture.save(scratch, dpi=(DPI, DPI), compress_level=1)
        with atomic(path.with_suffix(".pdf")) as scratch:
            self.figure.savefig(scratch, dpi=DPI, metadata={"CreationDate": None})
        write_tsv(path.with_suffix(".tsv"), self.data, digits=5)


def save_figures(folder: Path, plots: Mapping[str, Plot | None], subject: str) -> None:
    """`subject` heads each figure."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, plot in plots.items():
        if plot:
            plot.lay_out(subject)
            plot.save(folder / name)
