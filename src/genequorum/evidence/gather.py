"""Join the tables of all recipes and comparisons."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genequorum.artifacts import read_json
from genequorum.evidence.permutation import PermutationTest
from genequorum.evidence.verdicts import Evidence, verdict_table

KEYS = ["recipe", "comparison"]


def load_evidence(folder: Path, tables: Sequence[str], pipeline_permutations: int) -> Evidence:
    permuted = [folder / "permutations" / f"{n}.json" for n in range(pipeline_permutations)]
    return Evidence(
        folder.parent.name,
        folder.name,
        PermutationTest(**read_json(folder / "test.json")),
        [read_json(path) for path in permuted],
        {name: pd.read_parquet(folder / "tables" / f"{name}.parquet") for name in tables},
    )


def mark_support(table: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Genes from a comparison without signal say so wherever they are listed."""
    support = verdicts["verdict"].map({"signal": "supported", "no_signal": "unsupported"})
    return table.merge(verdicts[KEYS].assign(support=support), on=KEYS)


def gather(evidence: Sequence[Evidence], logged: bool) -> dict[str, pd.DataFrame]:
    tables = {"verdicts": verdict_table(evidence)}
    for name in evidence[0].tables:
        parts = {(own.recipe, own.comparison): own.tables[name] for own in evidence}
        filled = {key: part for key, part in parts.items() if len(part)} or parts
        tables[name] = pd.concat(filled, names=KEYS).reset_index(KEYS).reset_index(drop=True)
    for name in ("panels", "gene_lists"):
        tables[name] = mark_support(tables[name], tables["verdicts"])
    if not logged:
        tables["panels"] = tables["panels"].rename(columns={"log2_fold_change": "mean_difference"})
    return tables
