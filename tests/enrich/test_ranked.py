import gseapy
import numpy as np
import pandas as pd
import pytest
from known_truth import samples_of
from scipy.stats import ttest_ind

from genequorum.consensus.votes import Ballot, Voter
from genequorum.enrich.pathways import load_pathways
from genequorum.enrich.ranked import ranked_test
from genequorum.enrich.run import enrich
from genequorum.study.remote import Enrichment, Services

NAMES = np.array([f"G{number}" for number in range(600)])
SETS = {f"module {at}": NAMES[20 * at : 20 * at + 20].tolist() for at in range(20)}


@pytest.fixture(scope="module")
def pathways(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    (folder / "sets.gmt").write_text("\n".join("\t".join([n, "", *g]) for n, g in SETS.items()))
    (folder / "mine.txt").write_text("module 0\nmodule 5\n")
    settings = Enrichment(gene_sets=folder / "sets.gmt", pathways_of_interest=folder / "mine.txt")
    return load_pathways(pd.DataFrame({"gene": NAMES, "symbol": NAMES}), settings, Services())


def modules(seed, effect=0.0, copies=1):
    """Each set's genes move together. The first set rises in the second class, the next falls."""
    rng, labels = np.random.default_rng(seed), np.arange(60 // copies) % 2
    values = rng.normal(size=(600, len(labels))) + rng.normal(size=(30, len(labels))).repeat(20, 0)
    values[:40] += effect * np.outer(np.repeat([1, -1], 20), labels)
    values = values.repeat(copies, axis=1) + 0.1 * rng.normal(size=(600, 60))
    return samples_of(values, labels.repeat(copies), np.arange(len(labels)).repeat(copies))


def ranked(samples, pathways):
    return ranked_test(samples, np.zeros(len(samples), int), {"late": 1}, pathways, 0.05, 0)


def gene_permutation(samples):
    late = samples.outcome.labels == 1
    statistics = ttest_ind(samples.values[:, late], samples.values[:, ~late], axis=1).statistic
    found = gseapy.prerank(pd.Series(statistics, NAMES), SETS, permutation_num=200, threads=1)
    return found.res2d.set_index("Term")


def test_scores_and_leading_edges_are_those_of_gsea_on_t_statistics(pathways):
    samples = modules(0, 1.5)
    ours = ranked(samples, pathways).dropna(subset="enrichment_score").set_index("pathway")
    theirs = gene_permutation(samples).loc[ours.index]
    assert len(ours) >= 2
    np.testing.assert_allclose(ours["enrichment_score"], theirs["ES"].astype(float), atol=1e-5)
    assert ours["leading_edge"].tolist() == theirs["Lead_genes"].tolist()


@pytest.mark.parametrize("copies", [1, 3])
def test_correlated_genes_raise_no_more_alarms_than_the_level_allows(pathways, copies):
    tables = [ranked(modules(seed, copies=copies), pathways) for seed in range(30)]
    assert gene_permutation(modules(0, copies=copies))["FDR q-val"].min() <= 0.05
    assert sum(own["p_adjusted"].min() <= 0.05 for own in tables) <= 4


def test_planted_pathways_are_found_and_biomarkers_name_their_test(pathways):
    lists = pd.DataFrame({"gene_list": "votes5", "gene": ["G3", *NAMES[100:112]]})
    found = enrich(lists, ["G3", "G25"], ranked(modules(2, 1.5), pathways), pathways, 0.05)
    enriched = found["ranked_enrichment"].query("significant").sort_values("pathway")
    assert enriched[["pathway", "direction", "panel_genes", "consensus_genes"]].values.tolist() == [
        ["module 0", "up", "G3", "G3"],
        ["module 1", "down", "G25", ""],
    ]
    tests = found["biomarkers"].set_index("gene")["test"].to_dict()
    assert tests == {"G3": "ranked", **dict.fromkeys(NAMES[100:112], "overlap")}


def test_only_voters_who_agree_give_sets_beyond_chance():
    rng, pool = np.random.default_rng(0), np.arange(5000)
    sets = [rng.permutation(pool)[:2000] for _ in range(8)]
    assert not Ballot(pool, [Voter("", "", own) for own in sets]).beyond_chance()[6:].any()
    agreeing = [Voter("", "", np.union1d(own, pool[:100])) for own in sets]
    assert Ballot(pool, agreeing).beyond_chance()[7:].all()
