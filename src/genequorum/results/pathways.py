"""The pathway tables of one comparison, with what should temper a biomarker."""

import numpy as np
import pandas as pd

from genequorum.enrich.pathways import Pathways
from genequorum.enrich.ranked import ranked_test
from genequorum.enrich.run import enrich
from genequorum.results.load import ComparisonResults
from genequorum.splits.comparison import Comparison
from genequorum.splits.samples import Samples


def pathway_tables(
    result: ComparisonResults,
    comparison: Comparison,
    matrix: np.ndarray,
    pathways: Pathways,
    alpha: float,
    seed: int,
) -> dict[str, pd.DataFrame]:
    lists, verdict, ranked = result.table("gene_lists"), result.verdict, None
    signal = verdict["verdict"] == "signal"
    if signal and len(pathways.sets):
        samples = Samples.of(
            comparison.rows(matrix, slice(None)), comparison.outcome, comparison.groups
        )
        targets = result.classes if result.kind == "classes" else [verdict["positive"]]
        focus = {name: at for at, name in enumerate(targets) if verdict["positive"] in ("", name)}
        ranked = ranked_test(samples, comparison.batches, focus, pathways, alpha, seed)
    tables = enrich(lists, result.table("panels")["gene"], ranked, pathways, alpha)
    named = tables["biomarkers"].merge(lists.drop(columns=["symbol", "support"]), how="left")
    cautions = (
        "; ".join(["no signal"] * (not signal) + ["set no larger than chance"] * (not beyond))
        for beyond in named.pop("beyond_chance")
    )
    tables["biomarkers"] = named.assign(caution=list(cautions))
    return {name: own.assign(support=verdict["support"]) for name, own in tables.items()}
