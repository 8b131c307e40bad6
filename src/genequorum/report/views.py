"""The tables of one result, arranged for reading."""

import pandas as pd

from genequorum.report.names import BASELINES, METRICS, model_name
from genequorum.report.results import Result, with_interval

SETS = r"(?:frequent:)?votes\d+\+|correlation\+|panel\+"
MOST_GENES = 300
MOST_PATHWAYS = 60


def wide(result: Result, estimate: str) -> pd.DataFrame:
    """A row for each model, in the order that they were scored."""
    own = result.metrics.loc[estimate]
    models = own.index.unique("model")
    values = own["value"].unstack().loc[models, list(METRICS)].rename(columns=METRICS)
    accuracy = own.xs("accuracy", level="metric")
    values.insert(0, "Genes", accuracy["genes"].round().astype(int))
    values.insert(0, "Model", [model_name(model) for model in models])
    return values.assign(**{"SD of accuracy": accuracy["sd"], "Best fold": accuracy["best_fold"]})


def main_scores(result: Result, estimate: str) -> pd.DataFrame:
    table = wide(result, estimate).drop(columns=["SD of accuracy", "Best fold"])
    learners = [model for model in table.index if model.startswith("learner:")]
    order = ("panel", *learners, "borda", "frequent:borda", *BASELINES)
    table = table.loc[[model for model in order if model in table.index]]
    table["AUC"] = [with_interval(result.score(model, "auc", estimate), 3) for model in table.index]
    return table


def paired_differences(result: Result) -> pd.DataFrame:
    rows = []
    for model in main_scores(result, "held_out").index.drop("panel", errors="ignore"):
        row: dict[str, object] = {"Panel minus": model_name(model)}
        for metric in ("auc", "accuracy"):
            own = result.metrics.loc["held_out", model, metric]
            span = f"{own['panel_gain']:+z.3f} ({own['gain_low']:+.3f} to {own['gain_high']:+.3f})"
            row[METRICS[metric]] = span.partition(" (+nan")[0]
            row[f"p ({METRICS[metric]})"] = f"{own['gain_p']:.2g}".replace("nan", "")
        rows.append(row)
    return pd.DataFrame(rows)


def set_scores(result: Result, estimate: str) -> pd.DataFrame:
    table = wide(result, estimate)
    return table[table.index.str.match(SETS)]


def selector_scores(result: Result, estimate: str) -> pd.DataFrame:
    table = wide(result, estimate)
    own = table.index.str.contains("+", regex=False) & ~table.index.str.match(SETS)
    return table[own | table.index.str.endswith("borda")]


def grid(result: Result, estimate: str) -> pd.DataFrame:
    """AUC by selector and classifier. A selector that kept no gene has an empty row."""
    scores = selector_scores(result, estimate)["AUC"]
    selectors = result.table("voters").query("variant == ''")["selector"].unique()
    classifiers = list(dict.fromkeys(model.split("+")[1] for model in scores.index if "+" in model))
    cells = {
        model_name(classifier): [scores.get(f"{selector}+{classifier}") for selector in selectors]
        for classifier in classifiers
    }
    kept = result.table("voters").query("variant == ''").groupby("selector")["genes"].mean()
    sizes = [f"{kept[name]:,.0f}" if kept[name] else "empty" for name in selectors]
    names = [model_name(selector) for selector in selectors]
    return pd.DataFrame({"Selector": names, "Genes, on all samples": sizes, **cells})


def consensus_sets(result: Result, thresholds: list[int]) -> pd.DataFrame:
    own = result.table("votes")
    own = own[own["votes"].isin(thresholds)]
    prefixes = own["variant"].map(lambda variant: f"{variant}:" if variant else "")
    return pd.DataFrame(
        {
            "Consensus set": (prefixes + "votes" + own["votes"].astype(str)).map(model_name),
            "Genes": own["genes_at_least"],
            "Expected from random voters": own["by_chance_at_least"].map("{:,.1f}".format),
        }
    )


def panel_genes(result: Result) -> pd.DataFrame:
    own = result.table("panels").head(MOST_GENES)
    logged = "log2_fold_change" in own
    change = "Log2 fold change" if logged else "Mean difference"
    table = pd.DataFrame(
        {
            "Rank": own["rank"],
            "Gene": own["symbol"],
            "Id": own["gene"],
            "Votes": own["votes"],
            "Chosen in folds": own["frequency"].map("{:.0%}".format, na_action="ignore"),
            "Direction": own["direction"] + " in " + own["in_class"],
            change: own["log2_fold_change" if logged else "mean_difference"],
            "Substitutes (r)": own["substitutes"],
        }
    )
    same = ["Id"] if own["gene"].equals(own["symbol"]) else []
    return table.drop(columns=same).dropna(axis="columns", how="all")


def class_scores(result: Result, estimate: str) -> pd.DataFrame:
    own = result.table("classes").dropna(axis="columns", how="all")
    own = own[own["estimate"] == estimate].drop(columns="estimate")
    own["model"] = own["model"].map(model_name)
    called = {name: own[name].map("{:.1f}".format) for name in own if name.startswith("called ")}
    return own.assign(**called).rename(columns=METRICS | {"model": "Model", "class": "Class"})


def confounders(result: Result) -> pd.DataFrame:
    names = {
        "confounder": "Factor",
        "strata": "Strata",
        "auc_alone": "AUC of the factor alone",
        "auc_overall": "Panel AUC, pooled",
        "auc_within": "Panel AUC within strata",
        "status": "Finding",
    }
    return result.table("confounders")[list(names)].rename(columns=names)


def pathways(result: Result) -> pd.DataFrame:
    own = result.table("enrichment")
    own = own[own["significant"].astype(bool)].nsmallest(MOST_PATHWAYS, "p_value")
    return pd.DataFrame(
        {
            "Gene list": own["gene_list"].map(model_name),
            "Library": own["library"],
            "Pathway": own["pathway"],
            "Overlap": own["overlap"].astype(str) + " of " + own["pathway_size"].astype(str),
            "Adjusted p": own["p_adjusted"].map("{:.2g}".format),
            "Genes": own["genes"].str.replace(";", ", "),
        }
    )


def biomarkers(result: Result) -> pd.DataFrame:
    own = result.table("biomarkers").head(MOST_GENES)
    lists = own["gene_list"].map(model_name)
    return pd.DataFrame({"Gene list": lists, "Gene": own["symbol"], "Pathways": own["pathways"]})


def correlations(result: Result) -> pd.DataFrame:
    own = result.table("correlations")
    cuts = [f"{'below' if cut < 0 else 'above'} {cut:g}" for cut in own["beyond"]]
    shares = own["share_of_pairs"].map("{:.4%}".format)
    return pd.DataFrame({"Correlation": cuts, "Share of gene pairs": shares})


def validation(results: list[Result]) -> pd.DataFrame:
    rows = []
    for result in results:
        for cohort, own in result.table("validation").groupby("cohort"):
            scores = own.set_index("metric")
            first = scores.iloc[0]
            missing = first["genes_missing"].replace(";", ", ")
            shared = first["shared_samples_left_out"]
            support = "" if result.supported else ", unsupported"
            left_out = f" ({shared} shared with training left out)" if shared else ""
            rows.append(
                {
                    "Cohort": cohort,
                    "Model": f"{result.title} ({result.recipe}{support})",
                    "Samples": f"{first['samples']}{left_out}",
                    "AUC": with_interval(scores.loc["auc"]),
                    "Accuracy": with_interval(scores.loc["accuracy"]),
                    "Majority rate": f"{first['majority_rate']:.2f}",
                    "Genes found": first["genes_found"] + (f"; not {missing}" if missing else ""),
                    "Scale": first["alignment"],
                }
            )
    return pd.DataFrame(rows)
