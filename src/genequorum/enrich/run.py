"""Over-representation of pathways in many gene lists."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from gseapy.stats import calc_pvalues
from scipy import sparse
from scipy.stats import false_discovery_control

from genequorum.enrich.gene_sets import load_libraries, pathways_of_interest, plain_name
from genequorum.enrich.matching import Background, background_of, membership
from genequorum.study.remote import Enrichment, Services

LIST = ["recipe", "comparison", "gene_list"]
COLUMNS = {
    **dict.fromkeys([*LIST, "library", "pathway"], object),
    **dict.fromkeys(["overlap", "pathway_size", "list_size"], int),
    **dict.fromkeys(["odds_ratio", "p_value", "p_adjusted"], float),
    **dict.fromkeys(["significant", "of_interest"], bool),
    "genes": object,
}
BIOMARKER_COLUMNS = [*LIST, "gene", "symbol", "pathways"]


@dataclass
class EnrichmentResult:
    table: pd.DataFrame
    """A row for each list and tested set that overlap, best first within a list."""
    biomarkers: pd.DataFrame
    """The genes of each list that lie in enriched pathways of interest."""
    notes: list[str]


def enrich_lists(
    lists: pd.DataFrame, genes: pd.DataFrame, settings: Enrichment, services: Services
) -> EnrichmentResult:
    """Test every list in `lists` against the background `genes`.

    A list's p-values are adjusted over all sets that it was tested on, in every library together,
    including those that it does not overlap.
    """
    tables, biomarkers = [], []
    if not settings.gene_sets:
        notes = ["No pathways were tested: the study names no gene sets."]
    elif lists.empty:
        notes = ["No pathways were tested: no genes were selected."]
    else:
        background = background_of(genes, settings, services)
        sets, matrix, notes = _testable_sets(settings, services, background)
        for names, listed in lists.groupby(LIST, sort=True)["gene"] if len(sets) else []:
            rows = background.rows[background.rows.index.isin(listed.astype(str))]
            table = _test_list(np.unique(rows["position"]), sets, matrix, background)
            table["significant"] = table["p_adjusted"] <= settings.alpha
            tables.append(table.assign(**dict(zip(LIST, names, strict=True))))
            biomarkers += [(*names, *row) for row in _biomarkers(table, matrix, rows)]
        if tables and not any(table["significant"].any() for table in tables):
            notes.append(f"No pathway is enriched in any list at adjusted p ≤ {settings.alpha:g}.")
    filled = [table for table in tables if len(table)] or [pd.DataFrame(columns=list(COLUMNS))]
    table = pd.concat(filled, ignore_index=True)[list(COLUMNS)].astype(COLUMNS)
    return EnrichmentResult(table, pd.DataFrame(biomarkers, columns=BIOMARKER_COLUMNS), notes)


def _testable_sets(
    settings: Enrichment, services: Services, background: Background
) -> tuple[pd.DataFrame, sparse.csr_array, list[str]]:
    """The sets within the size limits, their members, and a note on each library."""
    frames, blocks, notes = [], [], []
    total = len(background.names)
    for library in load_libraries(settings, services):
        matrix, remedy = membership(library, background)
        sizes, matched = np.diff(matrix.indptr), len(np.unique(matrix.indices))
        kept = np.flatnonzero((sizes >= settings.min_size) & (sizes <= settings.max_size))
        sets = {"library": library.name, "pathway": list(library.sets), "pathway_size": sizes}
        frames.append(pd.DataFrame(sets).iloc[kept])
        blocks.append(matrix[kept])
        members = len(set().union(*library.sets.values()))
        note = (
            f"{library.name}: {matched:,} of the {total:,} genes that passed the filter "
            f"({matched / total:.1%}) are among its {members:,} genes; {len(kept):,} of its "
            f"{len(sizes):,} sets hold {settings.min_size} to {settings.max_size} of them and "
            "were tested."
        )
        notes.append(f"{note} {remedy}" if matched < 0.1 * min(members, total) else note)
    tested = pd.concat(frames, ignore_index=True)
    wanted = pathways_of_interest(settings)
    plain = tested["pathway"].map(plain_name)
    tested["of_interest"] = plain.isin(wanted)
    if wanted:
        found = len(wanted.intersection(plain))
        notes.append(
            f"{found} of the {len(wanted)} pathways of interest are among the tested sets."
        )
    return tested, sparse.vstack(blocks, format="csr"), notes


def _test_list(
    listed: np.ndarray, sets: pd.DataFrame, matrix: sparse.csr_array, background: Background
) -> pd.DataFrame:
    listed = listed[np.argsort(background.names[listed])]
    hits = matrix[:, listed].sorted_indices()
    table = sets.assign(overlap=np.diff(hits.indptr), list_size=len(listed))
    table = table[table["overlap"] > 0].copy()

    # Sets of equal size and overlap have equal statistics, so gseapy tests one of each.
    shapes = table.groupby(["overlap", "pathway_size"]).ngroup()
    examples = {
        shape: matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()
        for row, shape in shapes.drop_duplicates().items()
    }
    tests = list(calc_pvalues(listed.tolist(), examples, len(background.names)))
    _, p_values, odds_ratios, *_ = tests or [(), (), ()]
    table["p_value"] = np.clip(p_values, 0, 1)[shapes]
    table["odds_ratio"] = np.array(odds_ratios)[shapes]

    # gseapy's own correction leaves out the sets without overlap, which makes it too lenient.
    everything = table["p_value"].reindex(sets.index, fill_value=1.0)
    table["p_adjusted"] = false_discovery_control(everything)[table.index]
    names = background.names[listed][hits.indices]
    table["genes"] = [";".join(names[hits.indptr[i] : hits.indptr[i + 1]]) for i in table.index]
    return table.sort_values(["p_value", "library", "pathway"])


def _biomarkers(
    table: pd.DataFrame, matrix: sparse.csr_array, rows: pd.DataFrame
) -> list[tuple[str, str, str]]:
    chosen = table[table["significant"] & table["of_interest"]]
    inside = matrix[chosen.index.to_numpy()][:, rows["position"].to_numpy()].toarray() > 0
    pathways = chosen["pathway"].to_numpy()
    return sorted(
        (rows.index[i], rows["symbol"].iloc[i], ";".join(dict.fromkeys(pathways[inside[:, i]])))
        for i in np.flatnonzero(inside.any(axis=0))
    )
