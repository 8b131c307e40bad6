"""The tables of one result, arranged for reading."""

import pandas as pd

from genequorum.evaluate.methods import consensus_set
from genequorum.report.names import (
    BASELINES,
    METRICS,
    model_name,
    model_names,
    plain_name,
    title,
    with_interval,
)
from genequorum.results.load import ComparisonResults as Result

MOST_GENES = 300


def wide(result: Result, estimate: str, which: str) -> pd.DataFrame:
    """A row for each model that meets the query `which`."""
    models = result.models(estimate, "accuracy").query(which)
    values = result.metrics.loc[estimate]["value"].unstack().loc[models.index, list(METRICS)]
    values.insert(0, "Genes", models["genes"].round().astype(int))
    values.insert(0, "Model", [model_name(own) for own in models.itertuples()])
    spread = {"SD of accuracy": models["sd"], "Best fold": models["best_fold"]}
    return values.rename(columns=METRICS).assign(**spread)


def main_scores(result: Result, estimate: str) -> pd.DataFrame:
    table = wide(result, estimate, "classifier == ''").drop(columns=["SD of accuracy", "Best fold"])
    simple = [model for model in BASELINES if model in table.index]
    table = table.loc[[*table.index.drop(simple), *simple]]
    table["AUC"] = [with_interval(result.score(model, "auc", estimate), 3) for model in table.index]
    return table


def paired_differences(result: Result) -> pd.DataFrame:
    rows = []
    for model, name in (
        main_scores(result, "held_out")["Model"].drop("panel", errors="ignore").items()
    ):
        row: dict[str, object] = {"Panel minus": name}
        for metric in ("auc", "accuracy"):
            own = result.metrics.loc["held_out", model, metric]
            span = f"{own['panel_gain']:+z.3f} ({own['gain_low']:+.3f} to {own['gain_high']:+.3f})"
            row[METRICS[metric]] = span.partition(" (+nan")[0]
            row[f"p ({METRICS[metric]})"] = f"{own['gain_p']:.2g}".replace("nan", "")
        rows.append(row)
    return pd.DataFrame(rows)


def set_scores(result: Result, estimate: str) -> pd.DataFrame:
    return wide(result, estimate, "classifier != '' and role != 'selector'")


def selector_scores(result: Result, estimate: str) -> pd.DataFrame:
    return wide(result, estimate, "role in ('selector', 'fusion')")


def grid(result: Result, estimate: str, metric: str = "auc") -> pd.DataFrame:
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
            "Direction": (own["direction"] + " in " + own["in_class"]).mask(
                own["reference"], "steady"
            ),
            "Weight": own["weight"],
            "Typical level": own["level"].map("{:.1f}".format),
            change: own["log2_fold_change" if logged else "mean_difference"],
            "Substitutes (r)": own["substitutes"],
            "Forced in": own["support"].where(own["forced"].astype(bool)),
        }
    )
    same = ["Id"] if own["gene"].equals(own["symbol"]) else []
    return table.drop(columns=same).dropna(axis="columns", how="all")


def class_scores(result: Result, estimate: str) -> pd.DataFrame:
    own = result.table("classes").dropna(axis="columns", how="all")
    own = own[own["estimate"] == estimate].drop(columns="estimate")
    own["model"] = own["model"].map(model_names(result))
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


def correlations(result: Result) -> pd.DataFrame:
    own = result.table("correlations")
    cuts = [f"{'below' if cut < 0 else 'above'} {cut:g}" for cut in own["beyond"]]
    shares = own["share_of_pairs"].map("{:.4%}".format)
    return pd.DataFrame({"Correlation": cuts, "Share of gene pairs": shares})


def validation(results: list[Result]) -> pd.DataFrame:
    rows = []
    for result in results:
        for (cohort, procedure), own in result.table("validation").groupby(
            ["cohort", "procedure"], sort=False
        ):
            scores = own.set_index("metric")
            first = scores.iloc[0]
            missing = first["genes_missing"].replace(";", ", ")
            shared = first["shared_samples_left_out"]
            support = "" if result.supported else ", unsupported"
            left_out = f" ({shared} shared with training left out)" if shared else ""
            rows.append(
                {
                    "Cohort": cohort,
                    "Model": f"{title(result)} ({result.recipe}{support})",
                    "Procedure": procedure,
                    "Samples": f"{first['samples']}{left_out}",
                    **{METRICS[name]: with_interval(scores.loc[name]) for name in scores.index[:5]},
                    "Majority rate": f"{first['majority_rate']:.2f}",
                    "Genes found": first["genes_found"] + (f"; not {missing}" if missing else ""),
                }
            )
    # A cohort that cannot be scored has a row without metrics, which may come first.
    table, last = pd.DataFrame(rows), ["Majority rate", "Genes found"]
    return table[[*table.columns.drop(last), *last]]
