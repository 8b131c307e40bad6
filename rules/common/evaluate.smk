# Inputs and settings of the rules that score and summarise.

UNIT_TABLES = (
    "metrics",
    "panels",
    "classes",
    "sizes",
    "stability",
    "confounders",
    "samples_used",
    "gene_lists",
    "votes",
    "voters",
    "searches",
    "correlations",
)
FINDINGS = {
    "matrix": MATRIX,
    "genes": GENES,
    "design": f"{UNIT}/design.npz",
    "ballots": f"{UNIT}/ballots.json",
    "predictions": each_estimate("predictions.npz"),
    "panels": each_estimate("panels.json"),
    "baselines": each_estimate("baselines.npz"),
    "details": each_estimate("baselines.json"),
}


def findings(wildcards):
    """What `Findings` needs besides its files."""
    recipe = dump(recipe_of(wildcards), "folds", "consensus", "final", "impute", "average")
    return {"recipe": recipe, "positive": plan()["positive"], "parts": parts_of(wildcards)}


def part_of(wildcards):
    """This job's slice of the folds."""
    return [int(wildcards.chunk), None, parts_of(wildcards)[wildcards.estimate]]


def estimate_settings(*names):
    def chosen(wildcards):
        own = ("apparent",) if wildcards.estimate == "apparent" else ()
        return dump(recipe_of(wildcards), "final", "impute", *names, *own)

    return chosen


def pipeline_permutations(wildcards):
    recipe = recipe_of(wildcards)
    return recipe.verdict.pipeline_permutations if recipe.folds.held_out else 0
