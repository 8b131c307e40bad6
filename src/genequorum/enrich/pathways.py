"""The sets that are tested, as members among the genes that passed the filter."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genequorum.enrich.gene_sets import load_libraries, pathways_of_interest, plain_name
from genequorum.enrich.matching import Background, background_of, membership
from genequorum.source.libraries import ANNOTATION
from genequorum.study.remote import Enrichment, Services


@dataclass(frozen=True)
class Pathways:
    sets: pd.DataFrame
    """`library pathway pathway_size of_interest`, for the sets within the size limits."""
    members: sparse.csr_array
    """Sets x the background's positions."""
    background: Background
    notes: list[str]

    def positions(self, genes: Collection[str]) -> np.ndarray:
        rows = self.background.rows
        return np.unique(rows["position"][rows.index.isin(genes)])

    def named_members(self, sets: Collection[int], positions: np.ndarray) -> list[str]:
        """For each of these sets, the names of its members among `positions`."""
        positions = positions[np.argsort(self.background.names[positions])]
        hits = self.members[:, positions].sorted_indices()
        names = self.background.names[positions][hits.indices]
        return [";".join(names[hits.indptr[row] : hits.indptr[row + 1]]) for row in sets]


def load_pathways(
    genes: pd.DataFrame,
    settings: Enrichment,
    services: Services,
    missing: Collection[str] = (),
    probes: bool = False,
) -> Pathways:
    """`missing` names the downloads that failed."""
    background, notes = background_of(genes, settings, services, probes), []
    total = len(background.names)
    frames = [pd.DataFrame({"library": [], "pathway": [], "pathway_size": []}, dtype=object)]
    blocks = [sparse.csr_array((0, total), dtype=np.int32)]
    # WikiPathways comes as Entrez ids, which only the annotation turns into symbols.
    unusable = [*missing, *["wikipathways"] * (ANNOTATION in missing)]
    for library in load_libraries(settings, services, unusable):
        matrix, remedy = membership(library, background)
        sizes, matched = np.diff(matrix.indptr), len(np.unique(matrix.indices))
        # A set of every gene has nothing to be compared with.
        largest = min(settings.max_size, total - 1)
        kept = np.flatnonzero((sizes >= settings.min_size) & (sizes <= largest))
        sets = {"library": library.name, "pathway": list(library.sets), "pathway_size": sizes}
        frames.append(pd.DataFrame(sets).iloc[kept])
        blocks.append(matrix[kept])
        members = len(set().union(*library.sets.values()))
        note = (
            f"{library.name}: {matched:,} of the {total:,} distinct genes that passed the filter "
            f"({matched / total:.1%}) are among its {members:,} genes; {len(kept):,} of its "
            f"{len(sizes):,} sets hold {settings.min_size} to {settings.max_size} of them and "
            "were tested."
        )
        notes.append(f"{note} {remedy}" if matched < 0.1 * min(members, total) else note)
    tested, wanted = pd.concat(frames, ignore_index=True), pathways_of_interest(settings)
    plain = tested["pathway"].map(plain_name)
    tested["of_interest"] = plain.isin(wanted)
    if wanted:
        found = len(wanted.intersection(plain))
        notes.append(
            f"{found} of the {len(wanted)} pathways of interest are among the tested sets."
        )
    return Pathways(tested, sparse.vstack(blocks, format="csr"), background, notes)
