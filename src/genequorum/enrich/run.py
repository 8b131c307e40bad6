"""The pathways and biomarkers of one comparison, from both tests."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from genequorum.enrich.overlap import over_representation
from genequorum.enrich.pathways import Pathways

OVERLAP_COLUMNS = (
    "gene_list library pathway overlap pathway_size list_size odds_ratio p_value p_adjusted "
    "significant of_interest genes"
)
RANKED_COLUMNS = (
    "library pathway pathway_size in_class direction enrichment_score normalised_score p_genes "
    "p_outcomes p_value p_adjusted significant of_interest panel_genes consensus_genes leading_edge"
)
BIOMARKER_COLUMNS = "gene_list gene symbol pathways test"


def table_of(parts: Iterable[pd.DataFrame], columns: str) -> pd.DataFrame:
    filled = [own for own in parts if len(own)] or [pd.DataFrame(columns=columns.split())]
    return pd.concat(filled)[columns.split()].astype({"significant": bool, "of_interest": bool})


def enrich(
    lists: pd.DataFrame,
    panel: Collection[str],
    ranked: pd.DataFrame | None,
    pathways: Pathways,
    alpha: float,
) -> dict[str, pd.DataFrame]:
    """`lists` has a `gene_list` and a `gene` in each row. `ranked` is that test's table, if any.

    A list's p-values are adjusted over all sets that it was tested on, in every library together,
    including those that it does not overlap.
    """
    by_list = (
        dict(iter(lists.groupby("gene_list", sort=False)["gene"])) if len(pathways.sets) else {}
    )
    tests = (
        over_representation(pathways.positions(genes), pathways).assign(gene_list=name)
        for name, genes in by_list.items()
    )
    overlaps = table_of(
        (own.assign(significant=own["p_adjusted"] <= alpha) for own in tests), OVERLAP_COLUMNS
    )
    if ranked is not None:
        voted = lists["gene"][lists["gene_list"] != "panel"]
        ranked = ranked.assign(
            significant=ranked["p_adjusted"] <= alpha,
            panel_genes=pathways.named_members(ranked.index, pathways.positions(panel)),
            consensus_genes=pathways.named_members(ranked.index, pathways.positions(voted)),
        )
    ranked = table_of([] if ranked is None else [ranked], RANKED_COLUMNS)
    rows = []
    for name, genes in by_list.items():
        both = {"overlap": overlaps[overlaps["gene_list"] == name], "ranked": ranked}
        rows += [(name, *row) for row in biomarkers(genes, both, pathways)]
    return {
        "enrichment": overlaps,
        "ranked_enrichment": ranked,
        "biomarkers": pd.DataFrame(rows, columns=BIOMARKER_COLUMNS.split()),
    }


def biomarkers(
    genes: Collection[str], tests: dict[str, pd.DataFrame], pathways: Pathways
) -> list[tuple[str, ...]]:
    """The genes that lie in an enriched pathway of interest, with those pathways and the tests."""
    enriched = pd.concat(
        {
            name: own["pathway"][own["significant"] & own["of_interest"]]
            for name, own in tests.items()
        }
    )
    found_by, sets = (enriched.index.get_level_values(level).to_numpy() for level in (0, 1))
    rows = pathways.background.rows[pathways.background.rows.index.isin(genes)]
    inside = pathways.members[sets.astype(int)][:, rows["position"].to_numpy()].toarray() > 0
    return sorted(
        (
            rows.index[at],
            rows["symbol"].iloc[at],
            *(
                ";".join(dict.fromkeys(own[inside[:, at]]))
                for own in (enriched.to_numpy(), found_by)
            ),
        )
        for at in np.flatnonzero(inside.any(axis=0))
    )
