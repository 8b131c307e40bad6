"""The tables of a results folder. Light enough for the Snakefile to import."""

from collections.abc import Iterable

HEADLINES = ("metrics", "panels", "verdicts", "predictions")
BY_COMPARISON = (
    *HEADLINES,
    *("classes", "sizes", "stability", "confounders", "samples_used", "fold_panels"),
    *("gene_lists", "votes", "voters", "searches", "correlations"),
    *("by_cohort", "gene_effects", "added_value"),
)
OF_SURVIVAL = ("survival_curves", "survival_calibration")
OF_THE_COHORT = ("cohort_classes", "dropped", "outlying_batches")
OF_PATHWAYS = ("enrichment", "ranked_enrichment", "biomarkers")
PLOTTED = ("roc", "convergence", "pca", "panel_values")  # only in each comparison's own folder
TABLES = (
    *BY_COMPARISON,
    *OF_THE_COHORT,
    *OF_SURVIVAL,
    *OF_PATHWAYS,
    "validation",
    "genes_not_found",
    *PLOTTED,
)
ABOUT, ABOUT_GENE_SETS = "tables/about.json", "tables/gene_sets.json"


def table_paths(names: Iterable[str]) -> list[str]:
    return [f"{name}.tsv" if name in HEADLINES else f"tables/{name}.tsv" for name in names]
