"""The methods text of each recipe, made from the settings that ran."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from genequorum.inference.wording import ALPHA
from genequorum.report.names import BASELINES, counted, listed, plain_name, title
from genequorum.results.load import ComparisonResults
from genequorum.search.selectors import SELECTORS
from genequorum.study.genes import is_file
from genequorum.study.recipe import Recipe
from genequorum.study.schema import Study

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
    "Vickers and Elkin 2006": "Decision curve analysis: a novel method for evaluating prediction "
    "models. Medical Decision Making 26:565–574.",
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
FILLS = {
    "median": "the training fold's median",
    "mode": "the training fold's commonest value",
    "knn": "the mean of 3 neighbours in a training fold, and with its median in held-out samples",
}
POOLED = "fitted to each repeat's pooled folds with a level for each cohort"
CURVES = "decision curves (Vickers and Elkin 2006)"
CALIBRATION = {
    "classes": "Predicted probabilities were judged by the Brier score, by the calibration slope "
    f"of a logistic regression {POOLED}, and by {CURVES}. ",
    "survival": "Predicted risks were also judged by the calibration slope of a Cox model "
    f"{POOLED}, and by {CURVES} from Kaplan-Meier estimates. ",
    "value": f"The calibration slope is that of observed on predicted values, {POOLED}. ",
}
FINAL_MODELS = {
    "ridge": "a class-balanced ridge logistic regression",
    "svm": "an RBF support vector machine with C tuned in inner folds",
    "ensemble": "a weighted soft vote of a random forest and an SVM, tuned in inner folds",
}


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
        drawn = f"its own draw of {share} of each stratum"
    drawn += f" (at most {search.max_samples:,} samples)"
    rounds = f", in {search.rounds} rounds" if search.rounds > 1 else ""
    cost = f"the {search.inner_folds}-fold {LIKELIHOODS.get(kind) or LOSSES[search.loss]}"
    if list(search.fitness) == ["separability"]:
        cost = "1 / (1 + the subset's mean Fisher ratio)"
    vote = "Each search voted for its genes"
    if consensus.round_share and rounds:
        vote = f"Each selector voted for the genes of {consensus.round_share:.0%} of its rounds"
    if consensus.thresholds:
        panel = f"the genes with at least {counted(consensus.thresholds[0], 'vote')}"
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
    if folds.held_out:
        grouping = (
            "whole cohorts left out"
            if result.verdict["cohorts_left_out"]
            else "folds stratified and grouped by patient"
        ).replace("cohorts", "batches" if folds.by == "batch" else "cohorts")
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
        ) + CALIBRATION[result.kind]
    leaks = ["genes were chosen on all samples"]
    leaks += ["folds ignore patients and copies"] * (not apparent.grouped)
    leaks += ["SMOTE came before the split"] * apparent.resample_first
    return text + (
        f"Apparent scores ({drawn['apparent']} "
        f"folds{', on one draw with equal classes' * apparent.balanced}) are optimistic, because "
        f"{listed(leaks)}."
    )


def genes_text(recipe: Recipe, gaps: bool) -> str:
    """`gaps` says that some values were missing."""

    def named(entries: Sequence[str]) -> str:
        files = [f"the genes in {Path(own).name}" for own in entries if is_file(own)]
        genes = [own for own in entries if not is_file(own)]
        return listed([*(genes if len(genes) <= 20 else [f"{len(genes)} named genes"]), *files])

    genes, forms = (
        recipe.genes,
        {
            "candidates": "Candidates were limited to {}. ",
            "measured_in": "Only genes that are measured in {} were candidates. ",
            "include": "Every panel was made to hold {}. ",
            "exclude": "No panel could hold {}. ",
        },
    )
    text = "".join(
        form.format(named(getattr(genes, key)))
        for key, form in forms.items()
        if getattr(genes, key)
    )
    return text + f"Missing values were filled with {FILLS[recipe.impute]}. " * gaps


def verdict_text(study: Study, results: Sequence[ComparisonResults]) -> str:
    """With the permutations that were drawn, which end early where the p-value is plainly large."""
    drawn = defaultdict(list)
    for own in results:
        whole = study.recipe(own.recipe, own.classes).verdict.pipeline_permutations
        more = f", and {whole:,} through the whole recipe" * bool(whole)
        drawn[f"{own.verdict['permutations']:,}{more}"].append(title(own))
    counts = "; ".join(
        count + f" for {listed(titles)}" * (len(drawn) > 1) for count, titles in drawn.items()
    )
    corrected = f" after correction across {len(results)} comparisons (Holm 1979)"
    return (
        "The verdict comes from refitting a screen and a ridge model on outcomes permuted by "
        f"patient, within any cohorts and batches, at level {ALPHA}{corrected * (len(results) > 1)}"
        f". The number of permutations was {counts}."
    )


def changes(first: str, text: str) -> str:
    """The sentences of `text` that stand in for others of the first paragraph."""
    known, own = (re.split(r"(?<=\.) (?=[A-Z])", one) for one in (first, text))
    if len(known) != len(own):
        return text
    differing = " ".join(sentence for sentence in own if sentence not in known)
    return f"The methods were those of the recipe's first paragraph, except as follows. {differing}"


def recipe_paragraphs(
    study: Study, results: Sequence[ComparisonResults], gaps: bool
) -> list[tuple[str, str]]:
    """Of one recipe. Comparisons that ran with the same settings share a paragraph."""
    titles, name = defaultdict(list), results[0].recipe
    for result in results:
        recipe, contrast = study.recipe(name, result.classes), result.verdict["self_normalising"]
        text = genes_text(recipe, gaps) + search_text(recipe, result.kind, bool(contrast))
        titles[f"{text} {scoring_text(recipe, result, bool(contrast))}"].append(title(result))
    first, paragraphs = next(iter(titles)), []
    for text, own in titles.items():
        scope = f", for {'; '.join(own)}" * (len(titles) > 1)
        paragraphs.append(
            (f"Recipe {name}{scope}", text if text == first else changes(first, text))
        )
    return [*paragraphs, (f"Permutations of recipe {name}", verdict_text(study, results))]


ENRICHMENT_TEXT = (
    "Pathways were tested for over-representation with GSEApy (Fang et al. 2023), against the "
    "genes that passed the filters, with Benjamini–Hochberg correction over all tested sets. "
    "In comparisons with signal, all genes were also ranked by t for gene set enrichment analysis "
    "(Subramanian et al. 2005). A set's p-value is the larger of GSEA's, from permuted genes, and "
    "that of its mean statistic under outcomes permuted by patient. It is corrected likewise."
)


def references(text: str) -> list[str]:
    return [f"{key}. {title}" for key, title in REFERENCES.items() if key in text]
