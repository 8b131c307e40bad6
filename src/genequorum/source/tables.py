"""Tables of text, such as sample sheets and gene tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.source.local.grid import read_grid


def read_text_table(path: Path) -> pd.DataFrame:
    """CSV, TSV, gzip, xlsx or Parquet with a header row. Every cell is trimmed text.

    An unnamed column is called `column N`, and a repeated name gets ` (2)` and so on. The index
    holds each row's line in the file.
    """
    grid = read_grid(Path(path))
    names: dict[str, None] = {}
    for position, name in enumerate(grid.header, 1):
        unique, copy = name or f"column {position}", 1
        while unique in names:
            copy += 1
            unique = f"{name} ({copy})"
        names[unique] = None
    cells = np.array(grid.text(range(1, grid.height), range(grid.width)), object)
    return pd.DataFrame(cells.reshape(-1, grid.width), index=grid.lines[1:], columns=list(names))
