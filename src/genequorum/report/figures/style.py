"""One look for all figures: colour-blind safe, and never told apart by colour alone."""

import textwrap
from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from genequorum.report.figures.fonts import drawable

# Classes have Okabe and Ito's palette, and two more, to themselves.
CLASS_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#B8A900", "#663300", "#6600CC", "#FF3355"),
)
# Models, cohorts and selectors have black and the darker of Tol's colours.
COLOURS = ("#000000", "#AA4499", "#999933", "#332288", "#44AA99", "#882255", "#117733", "#CC6677")
GREY = "#777777"
MARKERS = "os^DvP*X<"
LINES = ("-", "--", "-.", ":")
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
DENSE = 1500  # more points than this go into a PDF as a picture
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a `$` in a class name is a dollar sign
    "font.size": 8.5,  # no text is smaller, so all of it can be read on a phone
    "axes.titlesize": 8.5,
    "axes.titley": 1,  # spares the search for a place
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.2,
    "legend.labelspacing": 0.3,
    "pdf.fonttype": 42,
}
matplotlib.rcParams.update(STYLE)


def class_style(number: int) -> dict[str, Any]:
    """`number` is the class's place in the study, so it looks the same in every comparison."""
    colour = CLASS_COLOURS[number % len(CLASS_COLOURS)]
    return series_style(number) | {"color": colour}


def series_style(number: int) -> dict[str, Any]:
    return {
        "color": COLOURS[number % len(COLOURS)],
        "marker": MARKERS[number % len(MARKERS)],
        "linestyle": LINES[number % len(LINES)],
        "linewidth": 1.4,
        "markersize": 4,
    }


def line(style: dict[str, Any]) -> dict[str, Any]:
    return style | {"marker": ""}


def dots(style: dict[str, Any]) -> dict[str, Any]:
    return style | {"linestyle": ""}


def short(text: str, width: int = 20, lines: int = 2) -> str:
    """A user's text as it can be drawn. A wide character takes the room of two."""
    text = "".join(map(drawable, " ".join(text.split())))
    wide = sum(east_asian_width(own) in "WF" for own in text) + sum(map(str.isupper, text)) / 4
    width = round(width * max(len(text), 1) / max(len(text) + wide, 1))
    wrapped = textwrap.wrap(text, width, break_on_hyphens=False)
    if len(wrapped) > lines:  # long names mostly differ at their ends
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: width // 2]}…{text[-(width // 2) :]}"]
    return "\n".join(wrapped)


def scatter(
    axes: Axes, x: Any, y: Any, labels: np.ndarray, styles: Sequence[dict[str, Any]]
) -> list[Any]:
    x, y, dense = np.asarray(x), np.asarray(y), len(labels) > DENSE
    look: dict[str, Any] = {
        "markersize": 1.8 if dense else 3.4,
        "alpha": 0.35 if dense else 0.7,
        "mew": 0,
    }
    look["rasterized"] = dense
    return [
        axes.plot(x[labels == at], y[labels == at], **dots(style | look))[0]
        for at, style in enumerate(styles)
    ]
