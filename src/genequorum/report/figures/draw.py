"""All figures of one recipe and comparison."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from genequorum.evidence.findings import Findings
from genequorum.report.figures import genes, scores
from genequorum.search.job import Selection

UNSUPPORTED = "Unsupported genes: no signal was found in this comparison."


def draw_figures(
    findings: Findings, selections: Sequence[Selection], evaluations: int, supported: bool
) -> dict[str, Figure | None]:
    metrics, sizes, votes = (
        pd.read_parquet(findings.folder / "tables" / f"{name}.parquet")
        for name in ("metrics", "sizes", "votes")
    )
    of_genes = {
        "pca": genes.pca(findings),
        "heat_map": genes.heat_map(findings),
        "box_plots": genes.box_plots(findings),
    }
    for figure in of_genes.values():
        if figure and not supported:
            figure.suptitle(UNSUPPORTED, fontsize=9)
    return of_genes | {
        "baselines": scores.baselines(findings, metrics),
        "roc": scores.roc(findings, metrics),
        "consensus_roc": scores.consensus_rocs(findings, metrics),
        "calibration": scores.calibration(findings),
        "confusion": scores.confusion_matrix(findings),
        "sizes": scores.size_curve(findings, sizes),
        "votes": genes.votes(votes),
        "convergence": genes.convergence(selections, evaluations),
    }
