"""Join the tables of all recipes and comparisons."""

from collections.abc import Iterable

import pandas as pd

from genequorum.results.load import load_results


def gather(folders: Iterable[str], names: Iterable[str]) -> dict[str, pd.DataFrame]:
    results, tables = [load_results(folder) for folder in folders], {}
    for name in names:
        parts = [getattr(own, name) for own in results]
        tables[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    return tables


def mark_support(table: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Genes of an unsupported panel say so wherever they are listed."""
    return table.merge(verdicts[["recipe", "comparison", "support"]])
