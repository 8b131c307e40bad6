"""False alarms of the ranked test on shuffled LUAD labels: python benchmarks/pathways.py DATA"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import luad_source
from scipy.stats import false_discovery_control

from genequorum.cohort.read import read_cohort
from genequorum.enrich.pathways import load_pathways
from genequorum.enrich.ranked import Ranking, prerank, ranked_test
from genequorum.inference.permutation import Shuffler
from genequorum.normalise.run import normalise
from genequorum.outcomes.build import compare
from genequorum.splits.build import with_groups
from genequorum.study.data import CohortSettings, NormaliseSettings
from genequorum.study.recipe import Folds
from genequorum.study.remote import Enrichment, Services

LIBRARIES = ("reactome_2022", "wikipathways_20260610", "hallmark_v7.0")
SHUFFLES, WITH_GENES_ALONE = 200, 5

if __name__ == "__main__":
    data, rng, rows = Path(sys.argv[1]), np.random.default_rng(0), []
    cohort = read_cohort(luad_source(data), CohortSettings(label="group"), Services())
    normalised = normalise(cohort, NormaliseSettings())
    table = with_groups(cohort.samples, normalised.matrix, declared=False)
    settings = Enrichment(gene_sets=[data / f"gene_sets/{own}.symbols.gmt" for own in LIBRARIES])
    pathways = load_pathways(normalised.genes, settings, Services())
    genes = np.arange(len(normalised.genes))
    first = np.unique(pathways.background.rows["position"], return_index=True)[1]
    for pair in (["Healthy", "Stage I"], ["Stage I", "Stage III-IV"]):
        comparison = compare(table, pair, (genes, genes[:0]), "earliest", Folds(), 0)
        samples = comparison.samples(normalised.matrix)
        shuffler = Shuffler(samples, comparison.batches)
        for at in range(SHUFFLES + 1):
            outcome = samples.outcome.take(shuffler.draw(rng)) if at else samples.outcome
            own = replace(samples, outcome=outcome)
            found = ranked_test(own, comparison.batches, {pair[1]: 1}, pathways, 0.05, at)
            adjusted = {"genes and outcomes": found["p_adjusted"]}
            if at <= WITH_GENES_ALONE:
                (statistics,) = Ranking(own.of_genes(first), comparison.batches, [1]).statistics
                alone = prerank(statistics, pathways, pathways.sets.index, 1e-3, at)["p_genes"]
                adjusted["genes alone"] = false_discovery_control(alone)
            labels = (" v ".join(pair), "shuffled" if at else "true")
            rows += [(*labels, null, (p <= 0.05).sum()) for null, p in adjusted.items()]
    runs = pd.DataFrame(rows, columns=["comparison", "labels", "permuting", "enriched"])
    summary = runs.groupby(["comparison", "labels", "permuting"])["enriched"]
    print(f"{len(pathways.sets):,} sets")
    print(summary.agg(runs="size", runs_with_any=np.count_nonzero, mean="mean").to_string())
