"""The ranked test of GSEA (Subramanian et al. 2005), on all genes.

GSEA permutes genes to ask whether a set stands out among them. Genes of one pathway move together,
so that alone finds pathways in pure noise. A set must therefore also move further than it does when
the outcomes are permuted, by patient, as they are for the verdict.
"""

from collections.abc import Mapping

import gseapy
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import false_discovery_control

from genequorum.enrich.pathways import Pathways
from genequorum.inference.permutation import Shuffler
from genequorum.seeds import stream
from genequorum.splits.cohorts import standardised_in
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import centred_within, unit_rows

PERMUTATIONS = 999
SETS_AT_ONCE = 300  # gseapy keeps each set's whole running sum
GSEA = {"ES": "enrichment_score", "NES": "normalised_score", "NOM p-val": "p_genes"}


class Ranking:
    """Genes against some of an outcome's targets, within each cohort and batch."""

    def __init__(self, samples: Samples, batches: np.ndarray, columns: list[int]) -> None:
        blocks = samples.cohorts * (batches.max() + 1) + batches
        values = standardised_in(samples.values, samples.cohorts)
        self.genes, self.targets = (
            unit_rows(centred_within(own.astype(np.float32), blocks))
            for own in (values, samples.outcome.targets.T[columns])
        )
        self.shuffler = Shuffler(samples, batches)
        correlations = (self.targets @ self.genes.T).astype(float)
        self.statistics = correlations / np.sqrt(np.maximum(1 - correlations**2, 1e-6))
        """Targets x genes: t, up to a constant factor."""

    def permute_outcomes(
        self, members: sparse.csr_array, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each set's mean correlation, as a z-score and a p-value. Both are targets x sets."""
        rng, true = stream(seed, "ranked"), np.arange(self.targets.shape[1])
        orders = np.array([true, *(self.shuffler.draw(rng) for _ in range(PERMUTATIONS))])
        sums = self.targets[:, orders] @ (members @ self.genes).T
        sums -= sums.mean(axis=1, keepdims=True)
        sums /= np.maximum(sums.std(axis=1, keepdims=True), 1e-6)
        # On one scale, all sets share one null, which resolves far smaller p-values.
        null = np.sort(np.abs(sums), axis=None)
        return sums[:, 0], 1 - np.searchsorted(null, np.abs(sums[:, 0]) - 1e-5) / len(null)


def prerank(
    statistics: np.ndarray, pathways: Pathways, sets: np.ndarray, smallest_p: float, seed: int
) -> pd.DataFrame:
    """gseapy's test of these sets. It is given numbers, because it would change names' case."""
    names = np.char.add("G", np.arange(len(statistics)).astype(str))
    untied = pd.Series(statistics + 1e-13 * np.arange(len(names)), names)
    options = {"method": "multilevel", "eps": smallest_p, "permutation_num": 500, "threads": 1}
    parts = []
    for start in range(0, len(sets), SETS_AT_ONCE):
        own = sets[start : start + SETS_AT_ONCE]
        members = {str(row): names[pathways.members[[row]].indices].tolist() for row in own}
        found = gseapy.prerank(
            untied, members, min_size=1, max_size=len(names), seed=seed, **options
        )
        parts.append(found.res2d.set_index(found.res2d["Term"].astype(int)))
    table = pd.concat(parts or [pd.DataFrame(columns=[*GSEA, "Lead_genes"])])
    known = dict(zip(names.tolist(), pathways.background.names, strict=True))
    edges = [
        ";".join(known.get(gene, "") for gene in own.split(";")) for own in table["Lead_genes"]
    ]
    return table[[*GSEA]].astype(float).rename(columns=GSEA).assign(leading_edge=edges)


def ranked_test(
    samples: Samples,
    batches: np.ndarray,
    focus: Mapping[str, int],
    pathways: Pathways,
    alpha: float,
    seed: int,
) -> pd.DataFrame:
    """A row for each set and each target in `focus`. `samples` has the background's rows."""
    first = np.unique(pathways.background.rows["position"], return_index=True)[1]
    ranking = Ranking(samples.of_genes(first), batches, [*focus.values()])
    shifts, p_values = ranking.permute_outcomes(pathways.members, seed)
    # GSEA takes most of the time, and cannot save a set that the outcomes have ruled out.
    passed = false_discovery_control(p_values.ravel()).reshape(p_values.shape) <= alpha
    smallest_p, parts = alpha * passed.mean() / 25, []
    for at, name in enumerate(focus):
        tested = prerank(
            ranking.statistics[at], pathways, np.flatnonzero(passed[at]), smallest_p, seed
        )
        own = pathways.sets.assign(in_class=name, shift=shifts[at], p_outcomes=p_values[at])
        parts.append(own.join(tested))
    table = pd.concat(parts)
    opposed = table["shift"] * table["enrichment_score"] < 0
    table["p_value"] = table[["p_outcomes", "p_genes"]].max(axis=1).mask(opposed, 1.0)
    return table.assign(
        p_adjusted=false_discovery_control(table["p_value"]),
        direction=np.where(table["shift"] < 0, "down", "up"),
    ).sort_values(["p_adjusted", "p_outcomes", "library", "pathway"])
