"""The tables of a results folder. Light enough for the Snakefile to import."""

from collections.abc import Iterable

HEADLINES = ("metrics", "panels", "verdicts", "predictions")
BY_COMPARISON = (
    *HEADLINES,
    *("classes", "sizes", "stability", "confounders", "samples_used", "fold_panels"),
    *("gene_lists", "votes", "voters", "searches", "correlations"),
    *("by_cohort", "gene_effects", "added_value", "patients"),
)
OF_SURVIVAL = ("survival_curves", "survival_calibration")
OF_THE_COHORT = ("cohort_classes", "dropped", "outlying_batches")
OF_PATIENTS = ("sample_flow", "characteristics")
OF_PATHWAYS = ("enrichment", "ranked_enrichment", "biomarkers")
# Only in each comparison's own folder.
UNGATHERED = ("roc", "convergence", "pca", "panel_values", "decision_curves", "members")
TABLES = (
    *BY_COMPARISON,
    *OF_THE_COHORT,
    *OF_PATIENTS,
    *OF_SURVIVAL,
    *OF_PATHWAYS,
    "validation",
    "genes_not_found",
    *UNGATHERED,
)
READ, ANALYSED, IN_CLASS = "read", "analysed", "in class"  # the flow's other steps are reasons
PATIENTS = "Patients"  # the characteristic that counts them
EVERYONE = "treat_all"  # the model of a decision curve that calls every sample
EXTERNAL = ("frozen", "bridged")  # the procedures by which an external cohort is scored
WRITTEN = "work/written.json"  # the tables that are ours, where others may be the user's
ABOUT, ABOUT_GENE_SETS = "tables/about.json", "tables/gene_sets.json"


def table_paths(names: Iterable[str]) -> list[str]:
    return [f"{name}.tsv" if name in HEADLINES else f"tables/{name}.tsv" for name in names]
