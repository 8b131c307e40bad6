"""All figures of one recipe and comparison."""

from matplotlib.figure import Figure

from genequorum.report.figures import forests, genes, outcomes, scores
from genequorum.results.load import ComparisonResults

UNSUPPORTED = "Unsupported genes: this panel was not shown to beat chance."


def gene_figures(result: ComparisonResults) -> dict[str, Figure | None]:
    of_genes = {
        "pca": genes.pca(result),
        "heat_map": genes.heat_map(result),
        "box_plots": genes.box_plots(result),
        "gene_forests": forests.gene_forests(result),
    }
    for figure in of_genes.values():
        if figure and not result.supported:
            figure.suptitle(UNSUPPORTED, fontsize=9)
    return of_genes | {"convergence": genes.convergence(result)}


def score_figures(result: ComparisonResults) -> dict[str, Figure | None]:
    return {
        "baselines": scores.baselines(result),
        "roc": scores.roc(result),
        "consensus_roc": scores.consensus_rocs(result),
        "calibration": scores.calibration(result) or outcomes.survival_calibration(result),
        "kaplan_meier": outcomes.kaplan_meier(result),
        "predicted": outcomes.predicted_against_observed(result),
        "forest": forests.score_forest(result),
        "confusion": scores.confusion_matrix(result),
        "sizes": scores.size_curve(result),
        "votes": genes.votes(result),
    }
