"""The tables of pathways and biomarkers, arranged for reading."""

import pandas as pd

from genequorum.report.names import model_names, title
from genequorum.results.load import ComparisonResults as Result
from genequorum.results.load import directions

MOST_PATHWAYS = 60
MOST_NAMED = 12
TESTS = {"overlap": "over-representation", "ranked": "ranked", "overlap;ranked": "both"}


def first_few(cells: pd.Series, count: int = MOST_NAMED, separator: str = ", ") -> pd.Series:
    def shown(names: list[str]) -> str:
        more = f" and {len(names) - count} more" * (len(names) > count)
        return separator.join(names[:count]) + more

    return cells.astype(str).str.split(";").map(shown)


def enriched(result: Result, table: str) -> pd.DataFrame:
    own = result.table(table)
    return own[own["significant"].astype(bool)]


def distinct(table: pd.DataFrame) -> int:
    """A pathway can be enriched for several lists or classes."""
    return len(table.drop_duplicates(["library", "pathway"]))


def overlaps(result: Result) -> pd.DataFrame:
    own = enriched(result, "enrichment").sort_values("p_value").head(MOST_PATHWAYS)
    return pd.DataFrame(
        {
            "Gene list": own["gene_list"].map(model_names(result)),
            "Library": own["library"],
            "Pathway": own["pathway"],
            "Overlap": own["overlap"].astype(str) + " of " + own["pathway_size"].astype(str),
            "Adjusted p": own["p_adjusted"].map("{:.2g}".format),
            "Genes": first_few(own["genes"]),
        }
    )


def ranked(result: Result) -> pd.DataFrame:
    """The strongest pathways in each direction, and every one that holds a panel gene."""
    own = enriched(result, "ranked_enrichment")
    own = own.sort_values("normalised_score", key=lambda scores: -scores.abs())
    leading = own.groupby("direction").cumcount() < MOST_PATHWAYS / 4
    chosen = (own["panel_genes"] + own["consensus_genes"] != "") & ~leading
    own = own[leading | (chosen & (chosen.cumsum() <= MOST_PATHWAYS - leading.sum()))]
    table = pd.DataFrame(
        {
            "Pathway": own["pathway"],
            "Library": own["library"],
            "Direction": directions(own),
            "NES": own["normalised_score"].map("{:.2f}".format),
            "Adjusted p": own["p_adjusted"].map("{:.2g}".format),
            "Panel genes": first_few(own["panel_genes"]),
            "Consensus genes": first_few(own["consensus_genes"]),
        }
    )
    return table.drop(columns=["Consensus genes"] * (not own["consensus_genes"].any()))


def biomarkers(result: Result) -> pd.DataFrame:
    """Each gene once, under the strictest list that names it."""
    own, names = result.table("biomarkers"), model_names(result)
    tests = own.groupby("gene")["test"].agg(lambda cells: {*";".join(cells).split(";")})
    sizes = own["gene_list"].map(result.table("gene_lists")["gene_list"].value_counts())
    own = own.iloc[sizes.fillna(0).argsort(kind="stable")].drop_duplicates("gene")
    return pd.DataFrame(
        {
            "Gene": own["symbol"],
            "Direction": directions(own),
            "Gene list": own["gene_list"].map(names),
            "Test": [TESTS[";".join(sorted(tests[gene]))] for gene in own["gene"]],
            "Pathways": first_few(own["pathways"], 3, "; "),
            "Caution": own["caution"].replace("", "none"),
        }
    )


def by_class(results: list[Result], recipe: str) -> dict[str, pd.DataFrame]:
    """The recipe's biomarkers: those of a pair under its positive class."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for result in results:
        if result.recipe == recipe:
            name = result.verdict["positive"] or title(result)
            table = biomarkers(result)
            table.insert(1, "Comparison", title(result))
            parts.setdefault(name, []).append(table)
    return {name: pd.concat(own) for name, own in parts.items()}
