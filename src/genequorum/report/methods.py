"""A methods text made from the settings that ran."""

from collections.abc import Iterable, Mapping
from typing import Any

from genequorum.inference.verdicts import ALPHA
from genequorum.report.names import BASELINES, plain_name
from genequorum.results.load import ComparisonResults
from genequorum.search.selectors import SELECTORS
from genequorum.study.recipe import Recipe

# Each is listed if the text cites it.
REFERENCES = {
    "Mölder et al. 2021": "Sustainable data analysis with Snakemake. F1000Research 10:33.",
    "Robinson and Oshlack 2010": "A scaling normalization method for differential expression "
    "analysis of RNA-seq data. Genome Biology 11:R25.",
    "Smyth 2004": "Linear models and empirical Bayes methods for assessing differential expression "
    "in microarray experiments. Stat Appl Genet Mol Biol 3:3.",
    "Chawla et al. 2002": "SMOTE: synthetic minority over-sampling technique. JAIR 16:321–357.",
    "Nadeau and Bengio 2003": "Inference for the generalization error. Mach Learn 52:239–281.",
    "Nogueira et al. 2018": "On the stability of feature selection algorithms. JMLR 18(174):1–54.",
    "Holm 1979": "A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6:65–70.",
    "Subramanian et al. 2005": "Gene set enrichment analysis: a knowledge-based approach for "
    "interpreting genome-wide expression profiles. PNAS 102:15545–15550.",
    "Fang et al. 2023": "GSEApy: a comprehensive package for performing gene set enrichment "
    "analysis in Python. Bioinformatics 39:btac757.",
}
LOSSES = {
    "brier": "class-balanced Brier score",
    "balanced_error": "balanced error",
    "error": "error",
}
STATISTICS = {
    "classes": "moderated t (Smyth 2004)",
    "survival": "the Cox score statistic",
    "value": "correlation with the value",
}
LIKELIHOODS = {"survival": "partial likelihood", "value": "squared error"}
LINEAR = {"survival": "a ridge Cox model with Efron's rule for ties", "value": "a ridge regression"}
INPUTS = {
    False: "standardised genes",
    True: "each panel gene's log2 value less the sample's mean over the panel",
}
FINAL_MODELS = {
    "ridge": "a class-balanced ridge logistic regression",
    "svm": "an RBF support vector machine with C tuned in inner folds",
    "ensemble": "a weighted soft vote of a random forest and an SVM, tuned in inner folds",
}


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def scale_text(record: Mapping[str, Any]) -> str:
    engine = "edgeR" if record["engine"] == "edger" else "genequorum's own implementation"
    return {
        "counts": f"Counts were normalised by TMM (Robinson and Oshlack 2010) with {engine}, and "
        "converted to log2 counts per million",
        "linear": "Values were converted to a log2 scale",
        "ct": "Ct values changed sign, so that they rise with expression",
        "as_is": "Values were used as given",
    }[record["scale"]]


def data_text(normalisation: Mapping[str, Any], seed: int) -> str:
    start = "The analysis ran in genequorum, a Snakemake workflow (Mölder et al. 2021), "
    start += f"with seed {seed}."
    if "cohorts" not in normalisation:
        return (
            f"{start} Of {normalisation['genes_in']:,} features, {normalisation['genes_kept']:,} "
            f"passed filters that read no outcome. {scale_text(normalisation)}."
        )
    cohorts: dict[str, list[str]] = {}
    for name, record in normalisation["cohorts"].items():
        cohorts.setdefault(scale_text(record), []).append(name)
    each = " ".join(f"{text} ({listed(names)})." for text, names in cohorts.items())
    return (
        f"{start} Each cohort was normalised by itself. {each} The {normalisation['genes_kept']:,} "
        "genes that all cohorts measure were matched by symbol. Samples were compared within their "
        "cohort, and genes that changed direction between cohorts were weighted down."
    )


def search_text(recipe: Recipe, kind: str, contrast: bool) -> str:
    screen = STATISTICS[kind]
    if contrast and kind == "classes":
        screen = "class difference over the sum of the gene's and the median standard deviation"
    elif contrast:
        screen += ", weighted towards genes that vary more"
    screen += " (adjusted for the covariates)" * recipe.adjust_for_covariates
    search, consensus = recipe.search, recipe.consensus
    space = "any subset of all genes"
    if search.space == "panel":
        space = f"at most {search.max_genes} of the top {search.pool} genes by {screen}"
    drawn = "all training samples"
    if search.balanced or search.subsample < 1:
        share = "an equal number" if search.balanced else f"{search.subsample:.0%}"
        drawn = f"its own draw of {share} of each stratum (at most {search.max_samples:,} samples)"
    rounds = f", in {search.rounds} rounds" if search.rounds > 1 else ""
    cost = f"the {search.inner_folds}-fold {LIKELIHOODS.get(kind) or LOSSES[search.loss]}"
    if list(search.fitness) == ["separability"]:
        cost = "1 / (1 + the subset's mean Fisher ratio)"
    vote = "Each search voted for its genes"
    if consensus.round_share and rounds:
        vote = f"Each selector voted for the genes of {consensus.round_share:.0%} of its rounds"
    if consensus.thresholds:
        panel = f"the genes with at least {consensus.thresholds[0]} vote(s)"
    elif consensus.size == "auto":
        panel = "the best genes by weighted votes, as few as one standard error allowed"
    else:
        panel = f"the {consensus.size} genes with most votes, weighted by the screen"
    if contrast:
        panel += ", with rising and falling genes taken in turn"
    return (
        f"{listed(SELECTORS[name].lower() for name in search.selectors).capitalize()} searched "
        f"{space}, with {listed(map(plain_name, search.fitness))} as fitness{rounds}. A search saw "
        f"{drawn} and made {search.evaluations:,} evaluations of {cost}, "
        f"with weight {search.size_penalty:g} on the share of genes kept. "
        f"{vote}, and the panel is {panel}."
    )


def scoring_text(recipe: Recipe, result: ComparisonResults, contrast: bool) -> str:
    """With the folds that were drawn, which a small class or few batches can make fewer."""
    drawn = {
        own.estimate: f"{own.repeats} × {own.folds}" for own in result.table("metrics").itertuples()
    }
    folds, final, apparent = recipe.folds, recipe.final, recipe.apparent
    smote = ", after SMOTE (Chawla et al. 2002)" if final.resample == "smote" else ""
    aims = recipe.operating_point.model_dump(exclude_none=True) if recipe.operating_point else {}
    rule = "".join(f"aim at a {name} of {share:g} in a pair" for name, share in aims.items())
    rule = rule or "weigh the classes equally"
    text = (
        f"The panel model is {FINAL_MODELS[final.model]}, on {INPUTS[contrast]}{smote}. "
        f"Its calls {rule}. The decisions of {listed(map(plain_name, final.classifiers))} on "
        "each selector's genes were fused by Borda count. "
    )
    if result.kind != "classes":
        text = f"The panel model is {LINEAR[result.kind]}, on {INPUTS[contrast]}. "
        text += "The fusion is the median of that model's scores on each selector's genes. "
    if result.kind == "survival":
        text += (
            "Risk groups are cut at the training median. The time-dependent AUC and the Brier "
            "score are weighted by the inverse probability of censoring. "
        )
    if len(result.table("added_value")):
        text += "In the model with covariates, the gene score entered out of fold. "
    if folds.held_out:
        grouping = (
            "whole cohorts left out"
            if result.verdict["cohorts_left_out"]
            else "folds stratified and grouped by patient"
        )
        baselines = [
            name.lower() for model, name in BASELINES.items() if result.score(model) is not None
        ]
        baselines += [f"the signature {name}" for name in recipe.baselines.signatures]
        text += (
            f"Held-out scores come from {drawn['held_out']}-fold cross-validation, "
            f"with {grouping}, and every step that reads outcomes redone in "
            f"each training fold. The baselines on the same folds are {listed(baselines)}. "
            "Intervals allow for overlapping training sets (Nadeau and Bengio 2003), and stability "
            "is the index of Nogueira et al. 2018. "
        )
    leaks = ["genes were chosen on all samples"]
    leaks += ["folds ignore patients and copies"] * (not apparent.grouped)
    leaks += ["SMOTE came before the split"] * apparent.resample_first
    return text + (
        f"Apparent scores ({drawn['apparent']} "
        f"folds{', on one draw with equal classes' * apparent.balanced}) are optimistic, because "
        f"{listed(leaks)}. The verdict comes from refitting a screen and a ridge model on outcomes "
        f"permuted by patient, at level {ALPHA} after correction across comparisons (Holm 1979)."
    )


def recipe_text(recipe: Recipe, result: ComparisonResults) -> str:
    contrast = bool(result.verdict["self_normalising"])
    return f"{search_text(recipe, result.kind, contrast)} {scoring_text(recipe, result, contrast)}"


ENRICHMENT_TEXT = (
    "Pathways were tested for over-representation with GSEApy (Fang et al. 2023), against the "
    "genes that passed the filters, with Benjamini–Hochberg correction over all tested sets. "
    "In comparisons with signal, all genes were also ranked by t for gene set enrichment analysis "
    "(Subramanian et al. 2005). A set's p-value is the larger of GSEA's, from permuted genes, and "
    "that of its mean statistic under outcomes permuted by patient. It is corrected likewise."
)


def references(text: str) -> list[str]:
    return [f"{key}. {title}" for key, title in REFERENCES.items() if key in text]
