"""The tables of one result, arranged for reading."""

from functools import cache

import pandas as pd

from genequorum.evaluate.methods import consensus_set
from genequorum.report.names import (
    BASELINES,
    CHANCE,
    METRICS,
    listed,
    metric_name,
    model_name,
    model_names,
    ordering_name,
    plain_name,
    with_interval,
)
from genequorum.results.layout import EXTERNAL
from genequorum.results.load import ComparisonResults as Result
from genequorum.results.load import directions

OF_SOME_MODELS = ("hazard_ratio", "hazard_ratio_adjusted", "brier", "calibration_slope")
CHANGES = {
    "log2_fold_change": "Log2 fold change",
    "mean_difference": "Mean difference",
    "hazard_ratio": "Hazard ratio per SD",
    "correlation": "Correlation",
}


@cache
def every_model(result: Result, estimate: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each model is, and its scores."""
    varying = "accuracy" if result.kind == "classes" else result.headline
    models, scores = result.models(estimate, varying), result.metrics.loc[estimate]
    shown = [name for name in scores.index.unique("metric") if name not in OF_SOME_MODELS]
    values = scores["value"].unstack().loc[models.index, shown].rename(columns=metric_name)
    values.insert(0, "Genes", models["genes"].round().astype(int))
    values.insert(0, "Model", [model_name(own) for own in models.itertuples()])
    name = "accuracy" if result.kind == "classes" else metric_name(varying)
    spread = {f"SD of {name}": models["sd"], "Best fold": models["best_fold"]}
    return models, values.assign(**spread)


def wide(result: Result, estimate: str, which: str) -> pd.DataFrame:
    """A row for each model that meets the query `which`."""
    models, values = every_model(result, estimate)
    return values[models.eval(which)]


@cache
def main_scores(result: Result, estimate: str) -> pd.DataFrame:
    table = wide(result, estimate, "classifier == ''").iloc[:, :-2]
    simple = [model for model in BASELINES if model in table.index]
    table = table.loc[[*table.index.drop(simple), *simple]]
    scores = (result.score(model, estimate=estimate) for model in table.index)
    return table.assign(**{metric_name(result.headline): [with_interval(own, 3) for own in scores]})


def difference(gain: float, low: float, high: float) -> str:
    return f"{gain:+z.3f} ({low:+z.3f} to {high:+z.3f})".partition(" (+nan")[0]


def p_value(value: float) -> str:
    return f"{value:.2g}".replace("nan", "")


def paired_differences(result: Result) -> pd.DataFrame:
    rows, models = [], main_scores(result, "held_out")["Model"].drop("panel", errors="ignore")
    for model, name in models.items():
        row: dict[str, object] = {"Panel minus": name}
        for metric in (result.headline, "accuracy", "r2"):
            if (own := result.score(model, metric)) is not None:
                row[metric_name(metric)] = difference(*own[["panel_gain", "gain_low", "gain_high"]])
                row[f"p ({metric_name(metric)})"] = p_value(own["gain_p"])
        rows.append(row)
    return pd.DataFrame(rows)


def random_genes_sentence(result: Result) -> str:
    """In cancer, so many genes follow proliferation that a random panel is often prognostic."""
    if result.kind == "classes" or (random := result.score("random_panel")) is None:
        return ""
    scored = f"Random panels of the same size reach {with_interval(random)}"
    if random["low"] <= CHANCE[result.kind]:
        return f"{scored}, which is not clearly above chance."
    beaten = "beats them" if random["gain_low"] > 0 else "does not clearly beat them"
    finding = "are prognostic" if result.kind == "survival" else "predict the value"
    return f"{scored}, so random genes {finding} here. The panel {beaten}."


def added_value(result: Result) -> pd.DataFrame:
    own = result.table("added_value")
    return pd.DataFrame(
        {
            "Metric": own["metric"].map(metric_name),
            "Covariates": own["clinical"],
            "Panel and covariates": own["combined"],
            "Difference": [difference(*row) for row in own[["gain", "low", "high"]].to_numpy()],
            "p": own["p_value"].map(p_value),
        }
    )


def added_value_sentence(result: Result, covariates: list[str]) -> str:
    own = result.table("added_value").iloc[0]
    finding = "adds to" if own["low"] > 0 else "is not shown to add to"
    return (
        f"The panel {finding} {listed(covariates)}: the held-out {metric_name(own['metric'])} "
        f"goes from {own['clinical']:.3f} to {own['combined']:.3f}, a difference of "
        f"{difference(*own[['gain', 'low', 'high']])}."
    )


def in_training_cohorts(result: Result) -> pd.DataFrame:
    own = result.table("by_cohort")
    return own[~own["procedure"].isin(EXTERNAL)]


def panel_by_cohort(result: Result) -> pd.DataFrame:
    own = in_training_cohorts(result)
    own = own[(own["model"] == "panel") & (own["metric"] != result.headline)]
    table = own.pivot_table("value", "cohort", "metric", sort=False).rename(columns=metric_name)
    return table.reset_index(names="Cohort")


def by_cohort(result: Result) -> pd.DataFrame:
    own, names = in_training_cohorts(result), model_names(result)
    own = own[own["metric"] == result.headline]
    pooled = result.models("held_out")
    rivals = pooled.query("role in ('signature', 'combined')").index
    wanted = ("panel", *rivals, "clinical", "up_minus_down", "lasso")
    shown = [name for name in wanted if name in pooled.index]
    sizes = own.groupby("cohort", sort=False)["samples"].first()
    table = pd.DataFrame({"Cohort": [*sizes.index, "Pooled"], "Samples": [*sizes, sizes.sum()]})
    for model in shown:
        scores = own[own["model"] == model].set_index("cohort").reindex(sizes.index)
        table[names[model]] = [
            *map(with_interval, scores.to_dict("records")),
            with_interval(pooled.loc[model]),
        ]
    return table


def set_scores(result: Result, estimate: str) -> pd.DataFrame:
    return wide(result, estimate, "classifier != '' and role != 'selector'")


def selector_scores(result: Result, estimate: str) -> pd.DataFrame:
    return wide(result, estimate, "role in ('selector', 'fusion')")


def grid(result: Result, estimate: str, metric: str = "") -> pd.DataFrame:
    """A metric by selector and classifier. A selector that kept no gene has an empty row."""
    scores = result.models(estimate, metric).query("role == 'selector' and variant == ''")
    kept = result.table("voters").query("variant == ''").groupby("selector")["genes"].mean()
    table = scores.pivot(index="method", columns="classifier", values="value")
    table = table.reindex(index=kept.index, columns=scores["classifier"].unique())
    table = table.rename(columns=plain_name)
    table.insert(0, "Genes, on all samples", [f"{size:,.0f}" if size else "empty" for size in kept])
    table.insert(0, "Selector", kept.index.map(plain_name))
    return table


def consensus_sets(result: Result, thresholds: list[int]) -> pd.DataFrame:
    own = result.table("votes")
    own = own[own["votes"].isin(thresholds)]
    names = [model_name(consensus_set(row.votes, row.variant)) for row in own.itertuples()]
    expected = own["by_chance_at_least"].map("{:,.1f}".format)
    return pd.DataFrame(
        {
            "Consensus set": names,
            "Genes": own["genes_at_least"],
            "Expected from random voters": expected,
            "Larger than chance": own["beyond_chance"].map({True: "yes", False: "no"}),
        }
    )


def panel_genes(result: Result) -> pd.DataFrame:
    own = result.table("panels")
    change = next(name for name in CHANGES if name in own)
    table = pd.DataFrame(
        {
            "Gene": own["symbol"],
            "Rank": own["rank"],
            "Id": own["gene"],
            "Votes": own["votes"],
            "Chosen in folds": own["frequency"].map("{:.0%}".format, na_action="ignore"),
            "Direction": directions(own),
            "Weight": own["weight"],
            "Typical level": own["level"].map("{:.1f}".format),
            CHANGES[change]: own[change],
            "Substitutes (r)": own["substitutes"],
            "Forced in": own["support"].where(own["forced"].astype(bool)),
        }
    )
    same = ["Id"] if own["gene"].equals(own["symbol"]) else []
    return table.drop(columns=same).dropna(axis="columns", how="all")


def class_scores(result: Result, estimate: str, model: str = "") -> pd.DataFrame:
    if (own := result.table("classes").dropna(axis="columns", how="all")).empty:
        return own
    own = own[(own["estimate"] == estimate) & ((own["model"] == model) | (not model))]
    called = {f"called {name}": f"Called {name}" for name in result.classes}
    own = own.assign(model=own["model"].map(model_names(result)))
    own = own.drop(columns=["estimate", *["model"] * bool(model)]).astype(
        dict.fromkeys(called, int)
    )
    return own.rename(columns=METRICS | called | {"model": "Model", "class": "Class"})


def calibration(result: Result) -> pd.DataFrame:
    own, names = result.table("metrics").query("estimate == 'held_out'"), model_names(result)
    own = own[own["metric"].str.match("brier|calibration_slope")]
    shown = ("panel", "panel+clinical", "clinical", "majority", "average")
    rows = {model: {"Model": names[model]} for model in shown if model in set(own["model"])}
    for score in own[own["model"].isin(shown)].to_dict("records"):
        digits = 3 if score["metric"].startswith("brier") else 2
        rows[score["model"]][metric_name(score["metric"])] = with_interval(score, digits)
    return pd.DataFrame(rows.values())


def gene_lists(result: Result) -> dict[str, list[str]]:
    """The consensus sets, whole."""
    names, lists = model_names(result), result.table("gene_lists").groupby("gene_list", sort=False)
    return {names[name]: own["symbol"].tolist() for name, own in lists}


def confounders(result: Result) -> pd.DataFrame:
    score = ordering_name(result.kind)
    names = {
        "confounder": "Factor",
        "strata": "Strata",
        "auc_alone": f"{score} of the factor alone",
        "auc_overall": f"Panel {score}, pooled",
        "auc_within": f"Panel {score} within strata",
        "status": "Finding",
    }
    return result.table("confounders")[list(names)].rename(columns=names)


def correlations(result: Result) -> pd.DataFrame:
    own = result.table("correlations")
    cuts = [f"{'below' if cut < 0 else 'above'} {cut:g}" for cut in own["beyond"]]
    shares = own["share_of_pairs"].map("{:.4%}".format)
    return pd.DataFrame({"Correlation": cuts, "Share of gene pairs": shares})


def validation(result: Result) -> pd.DataFrame:
    """A procedure that `predict` refuses has no scores, and so no row."""
    rows, scored = [], result.table("validation").dropna(subset="value")
    for (cohort, procedure), own in scored.groupby(["cohort", "procedure"], sort=False):
        first = own.iloc[0]
        shared = first["shared_samples_left_out"]
        left_out = f" ({shared} shared with training left out)" if shared else ""
        shown = own[~own["metric"].isin(["precision", "f_measure", "mcc"])].to_dict("records")
        rows.append(
            {
                "Cohort": cohort,
                "Procedure": procedure,
                "Samples": f"{first['samples']}{left_out}",
                "Genes found": first["genes_found"],
                "Majority rate": first["majority_rate"],
            }
            | {metric_name(score["metric"]): with_interval(score) for score in shown}
        )
    return pd.DataFrame(rows).dropna(axis="columns", how="all")
