"""The tables of one recipe and comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.evaluate.estimates import UNCALIBRATED
from genequorum.evaluate.summary import class_table, metrics_table
from genequorum.evidence.confounders import COLUMNS, confounder_table, strata_of
from genequorum.evidence.findings import Findings
from genequorum.evidence.stability import describe_panel, nogueira
from genequorum.search.job import Selection

NOMINAL = ("batch", "plate", "site", "sex")
DETAILED = ("panel", "borda", "learner:")  # these models get a confusion matrix


def score_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    macro = findings.recipe.average == "macro" or findings.positive is None
    positive = None if macro else findings.positive
    named = "macro average" if positive is None else findings.classes[positive]
    metrics, classes = {}, {}
    for estimate, predictions in findings.predictions.items():
        metrics[estimate] = metrics_table(predictions, positive).assign(positive=named)
        scored = metrics[estimate]["model"].unique()
        detailed = [model for model in scored if model.startswith(DETAILED)]
        classes[estimate] = class_table(predictions, findings.classes, detailed)
    table = pd.concat(metrics, names=["estimate"]).reset_index("estimate")
    table.insert(0, "model", table.pop("model"))
    table = table[table["model"] != UNCALIBRATED]
    by_size = table["model"].str.fullmatch(r"size\d+")
    sizes = table[by_size & (table["metric"] == "auc")]
    return {
        "metrics": table[~by_size],
        "sizes": sizes[["estimate", "genes", "metric", "value", "low", "high"]],
        "classes": pd.concat(classes, names=["estimate"]).reset_index("estimate"),
    }


def vote_table(findings: Findings) -> pd.DataFrame:
    """How many genes got each number of votes, beside independent random voters."""
    tables = []
    for variant in findings.ballot.variants:
        expected = findings.ballot.expected_counts(variant)
        observed = np.bincount(findings.ballot.votes(variant), minlength=len(expected))
        counts = {
            "variant": variant.rstrip(":"),
            "votes": np.arange(len(expected)),
            "genes": observed,
            "by_chance": expected,
            "genes_at_least": observed[::-1].cumsum()[::-1],
            "by_chance_at_least": expected[::-1].cumsum()[::-1],
        }
        tables.append(pd.DataFrame(counts))
    return pd.concat(tables)


def voter_table(findings: Findings) -> pd.DataFrame:
    rows = [
        (voter.variant.rstrip(":"), voter.selector, voter.classifier, len(voter.genes))
        for voter in findings.ballot.voters
    ]
    table = pd.DataFrame(rows, columns=["variant", "selector", "fitness", "genes"])
    return table.groupby(["variant", "selector", "fitness"], as_index=False).mean()


def search_table(selections: Sequence[Selection]) -> pd.DataFrame:
    names = ("selector", "classifier", "split", "round", "cost", "scored", "remembered", "skipped")
    table = pd.DataFrame({name: [getattr(one, name) for one in selections] for name in names})
    return table.assign(genes=[len(one.genes) for one in selections])


def stability_table(findings: Findings) -> pd.DataFrame:
    chosen: dict[str, list[np.ndarray]] = {}
    if findings.recipe.folds.held_out:
        chosen["panel"] = [panel.genes for panel in findings.panels[1:]]
        for part in findings.baseline_details("held_out"):
            for model, sets in part.items():
                chosen.setdefault(model, []).extend(np.array(genes, dtype=int) for genes in sets)
    rows = [(model, nogueira(sets, len(findings.genes))) for model, sets in chosen.items()]
    return pd.DataFrame(rows, columns=["model", "stability"])


def confounders(findings: Findings, samples: pd.DataFrame, named: pd.DataFrame) -> pd.DataFrame:
    """`samples` has the cohort's own columns and library sizes; `named` has the user's."""
    if not findings.recipe.folds.held_out:
        return pd.DataFrame(columns=COLUMNS)
    columns = {name: samples[name] for name in NOMINAL if name in samples}
    columns["library size"] = samples["library_size"].astype(str).fillna("")
    factors = {
        str(name): strata_of(column.iloc[findings.design.samples], nominal=name in NOMINAL)
        for name, column in (columns | dict(named.items())).items()
    }
    return confounder_table(findings.predictions["held_out"], factors)


def unit_tables(
    findings: Findings, selections: Sequence[Selection], samples: pd.DataFrame, named: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    genes, panels = findings.genes[["gene", "symbol"]], [panel.genes for panel in findings.panels]
    lists = {name: genes.iloc[rows] for name, rows in findings.gene_lists().items()}
    shares = findings.baseline_details("apparent")[0].get("correlation", {})
    labels, groups = findings.design.labels, findings.design.groups
    sizes = [
        (name, (labels == label).sum(), len(np.unique(groups[labels == label])))
        for label, name in enumerate(findings.classes)
    ]
    return score_tables(findings) | {
        "panels": describe_panel(
            findings.data, genes, findings.classes, findings.positive, findings.ballot, panels
        ),
        "samples_used": pd.DataFrame(sizes, columns=["class", "samples", "independent_groups"]),
        "gene_lists": pd.concat(lists, names=["gene_list"]).reset_index("gene_list"),
        "votes": vote_table(findings),
        "voters": voter_table(findings),
        "searches": search_table(selections),
        "stability": stability_table(findings),
        "confounders": confounders(findings, samples, named),
        "correlations": pd.DataFrame(
            [(float(cut), share) for cut, share in shares.items()],
            columns=["beyond", "share_of_pairs"],
        ),
    }
