"""All figures of one recipe and comparison."""

from genequorum.report.figures import calibration, forests, genes, outcomes, scores, searches
from genequorum.report.figures.plot import Plot
from genequorum.results.load import ComparisonResults

UNSUPPORTED = "Unsupported genes: not shown to beat chance."


def gene_figures(result: ComparisonResults) -> dict[str, Plot | None]:
    of_genes = {
        "pca": genes.pca(result),
        "heat_map": genes.heat_map(result),
        "box_plots": genes.box_plots(result),
        "gene_forests": forests.gene_forests(result),
    }
    for plot in filter(None, of_genes.values()):
        plot.note = UNSUPPORTED * (not result.supported)
    return of_genes | {"convergence": searches.convergence(result), "votes": searches.votes(result)}


def score_figures(result: ComparisonResults) -> dict[str, Plot | None]:
    return {
        "baselines": scores.baselines(result),
        "roc": scores.roc(result),
        "consensus_roc": scores.consensus_rocs(result),
        "calibration": calibration.of_classes(result) or calibration.of_survival(result),
        "decision_curve": calibration.decision_curve(result),
        **outcomes.kaplan_meier(result),
        "predicted": outcomes.predicted_against_observed(result),
        "forest": forests.score_forest(result),
        "confusion": scores.confusion_matrix(result),
        "sizes": scores.size_curve(result),
    }
