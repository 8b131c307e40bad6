"""One look for all figures: colour-blind safe, and never told apart by colour alone."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genequorum.artifacts import atomic

# Okabe and Ito's palette, then two of Tol's.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#000000", "#999933", "#882255", "#777777"),
)
GREY = "#777777"
MARKERS = "os^DvP*X<"
LINES = ("-", "--", "-.", ":")
SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right"}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a `$` in a class name is a dollar sign
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,
}
matplotlib.rcParams.update(STYLE)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": LINES[index % len(LINES)], "linewidth": 1.4}


def short(text: str, width: int = 24) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=2, placeholder="…"))


def panels(
    count: int = 1, columns: int = 3, size: tuple[float, float] = (4.2, 3.4)
) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def legend(
    owner: Axes | Figure, handles: Sequence[Any], names: Sequence[str], **where: Any
) -> None:
    if isinstance(owner, Figure) and "ncols" in where:
        inches = 0.6 + 0.07 * min(max(map(len, names)), 34)
        where["ncols"] = max(1, min(where["ncols"], int(owner.get_figwidth() / inches)))
    # The leading space keeps a name that starts with `_`, which Matplotlib would hide.
    owner.legend(handles, [f" {short(name, 34)}" for name in names], **where)


def scatter_classes(axes: Axes, x: np.ndarray, y: np.ndarray, labels: np.ndarray) -> list[Any]:
    return [
        axes.scatter(
            x[labels == label],
            y[labels == label],
            s=12 if len(x) < 1000 else 4,
            color=colour(label),
            marker=MARKERS[label % len(MARKERS)],
            alpha=0.7,
            linewidths=0,
        )
        for label in range(labels.max() + 1)
    ]


def save_figures(folder: Path, figures: Mapping[str, Figure | None]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        if figure is not None:
            with atomic(folder / f"{name}.png") as scratch:
                figure.savefig(scratch, dpi=150, pil_kwargs={"compress_level": 3})
            figure.set_layout_engine("none")  # laid out once is enough
            with atomic(folder / f"{name}.pdf") as scratch:
                figure.savefig(scratch, metadata={"CreationDate": None})
