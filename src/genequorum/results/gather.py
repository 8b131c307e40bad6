"""Join the tables of all recipes and comparisons."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from genequorum.results.load import Results


def gather(folders: Iterable[str], names: Iterable[str]) -> dict[str, pd.DataFrame]:
    results, tables = [Results(Path(folder)) for folder in folders], {}
    for name in names if results else []:
        parts = [getattr(own, name) for own in results]
        tables[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    return tables
