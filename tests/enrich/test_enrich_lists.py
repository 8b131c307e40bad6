import gzip
import re
from types import SimpleNamespace

import gseapy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback.geo import add_human_genes
from pandas.testing import assert_frame_equal
from scipy.stats import false_discovery_control, hypergeom

from genequorum.enrich import run
from genequorum.enrich.gene_sets import (
    check_gene_sets,
    pathways_of_interest,
    plain_name,
    read_gmt,
)
from genequorum.enrich.pathways import load_pathways
from genequorum.errors import InputError
from genequorum.source.fetch import fetch_all
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment, Services

pytest_plugins = ["loopback.fixtures"]

N = 200
ENSEMBL = np.array([f"ENSG{n:011}" for n in range(N)])
SYMBOLS = np.array([f"C{n}orf1" if n % 7 == 0 else f"GENE{n}" for n in range(N)])
ENTREZ = np.array([str(5000 + 13 * n) for n in range(N)])
GENES = pd.DataFrame({"gene": ENSEMBL, "symbol": SYMBOLS})
SETS = {"Planted (WP1)": range(10), "Half": range(5, 25), "Apart": range(100, 130), "Tiny": [0, 1]}


def gmt(names, sets=SETS):
    lines = ["\t".join([name, "", *names[list(members)]]) for name, members in sets.items()]
    return "\n".join(lines).encode()


def listing(genes, name="panel"):
    return pd.DataFrame({"gene_list": name, "gene": list(genes)})


def enrich_lists(lists, genes, settings, services):
    pathways = load_pathways(genes, settings, services)
    found = run.enrich(lists, [], None, pathways, settings.alpha)
    table = found["enrichment"].reset_index(drop=True)
    return SimpleNamespace(table=table, biomarkers=found["biomarkers"], notes=pathways.notes)


@pytest.fixture
def enrich(tmp_path, services):
    def on(library, genes=GENES, rows=range(8), **settings):
        (tmp_path / "sets.gmt").write_bytes(library)
        settings = Enrichment(gene_sets=tmp_path / "sets.gmt", **settings)
        return enrich_lists(listing(genes["gene"][list(rows)]), genes, settings, services)

    return on


subsets = st.sets(st.integers(0, N - 1), min_size=1, max_size=60)


@given(sets=st.lists(subsets, min_size=1, max_size=12), lists=st.lists(subsets, max_size=3))
def test_statistics_equal_scipy(tmp_path_factory, sets, lists):
    path, kept = tmp_path_factory.mktemp("sets") / "sets.gmt", set(range(150))
    path.write_bytes(gmt(SYMBOLS, {str(n): members for n, members in enumerate(sets)}))
    frames = [listing([]), *(listing(ENSEMBL[list(g)], str(n)) for n, g in enumerate(lists))]
    settings = Enrichment(gene_sets=path, min_size=2, max_size=30)
    table = enrich_lists(pd.concat(frames), GENES[:150], settings, Services()).table
    tested = {str(n): s & kept for n, s in enumerate(sets) if 2 <= len(s & kept) <= 30}
    for number, genes in enumerate(lists):
        overlap = np.array([len(genes & members) for members in tested.values()])
        sizes = np.array([len(members) for members in tested.values()])
        p = hypergeom.sf(overlap - 1, len(kept), sizes, len(genes & kept)).clip(0, 1)
        expected = pd.DataFrame(
            {"overlap": overlap, "p_value": p, "p_adjusted": false_discovery_control(p)},
            index=list(tested),
        )[overlap > 0]
        found = table[table["gene_list"] == str(number)].set_index("pathway")
        assert sorted(found.index) == sorted(expected.index)
        np.testing.assert_allclose(
            found.loc[expected.index, expected.columns].astype(float), expected, rtol=1e-9
        )


def test_a_planted_pathway_gives_biomarkers(enrich, tmp_path):
    (tmp_path / "mine.txt").write_text("# mine\nplanted\napart\n")
    result = enrich(gmt(SYMBOLS), rows=[*range(8), 101], pathways_of_interest=tmp_path / "mine.txt")
    table = result.table
    assert list(table["pathway"]) == ["Planted (WP1)", "Half", "Apart"]
    assert list(table["significant"]) == [True, False, False]
    assert list(table["of_interest"]) == [True, False, True]
    assert table["genes"][1] == "C7orf1;GENE5;GENE6"
    assert list(result.biomarkers["gene"]) == list(ENSEMBL[:8])
    assert set(result.biomarkers["pathways"]) == {"Planted (WP1)"}

    upper = np.char.upper(SYMBOLS)
    sets = {name: upper[list(members)].tolist() for name, members in SETS.items()}
    query = upper[[*range(8), 101]].tolist()
    theirs = gseapy.enrich(query, sets, background=upper.tolist()).results.set_index("Term")
    np.testing.assert_allclose(table["odds_ratio"], theirs["Odds Ratio"][table["pathway"]])


def test_every_spelling_of_a_library_gives_the_same_tests(enrich, tmp_path):
    numbers = ["pathway", "overlap", "pathway_size", "p_value", "p_adjusted"]
    expected = enrich(gmt(SYMBOLS)).table[numbers]
    GENES.assign(entrez_id=ENTREZ).to_csv(tmp_path / "genes.csv", index=False)
    results = [
        enrich(gmt(np.char.lower(SYMBOLS))),
        enrich(gmt(np.char.add(SYMBOLS, ",1.0")).replace(b"\n", b"\t\t\r\n")),
        enrich(gmt(SYMBOLS).decode().encode("utf-16")),
        enrich(gzip.compress(gmt(np.char.add(ENSEMBL, ".4")))),
        enrich(gmt(ENTREZ), pd.DataFrame({"gene": ENTREZ, "symbol": ""})),
        enrich(gmt(SYMBOLS), pd.DataFrame({"gene": SYMBOLS, "symbol": ""})),
        enrich(gmt(ENTREZ), gene_table=tmp_path / "genes.csv"),
    ]
    for result in results:
        assert_frame_equal(result.table[numbers], expected)


def test_libraries_by_name_translate_ids_and_are_fetched_once(enrich, server, services, tmp_path):
    dated = gmt(ENTREZ).replace(b" (WP1)", b"%WikiPathways_20260610%WP1%Homo sapiens")
    server.add_gene_sets(reactome=gmt(SYMBOLS), wikipathways=dated, hallmark=gmt(SYMBOLS))
    add_human_genes(
        server, list(zip(ENTREZ, SYMBOLS, ["protein-coding"] * N, ENSEMBL, strict=True))
    )
    expected = enrich(gmt(SYMBOLS)).table.drop(columns="library")
    for name in ["Reactome", "wikipathways", "hallmark", "wikipathways"]:
        settings = Enrichment(gene_sets=name)
        fetch_all([Source(expression=tmp_path / "counts.tsv")], settings, services)
        unnamed = GENES.assign(symbol=ENSEMBL)  # as normalisation leaves them
        table = enrich_lists(listing(ENSEMBL[:8]), unnamed, settings, services).table
        assert_frame_equal(table.drop(columns="library"), expected)
    numbered = pd.DataFrame({"gene": ENTREZ, "symbol": ENTREZ})
    for probes in (False, True):  # only the source knows that such numbers are an array's own
        assert load_pathways(numbered, settings, services, (), probes).sets.empty is probes
    assert len(server.log) == len(set(server.log))


MOUSE = GENES.assign(symbol=np.char.capitalize(SYMBOLS))


@pytest.mark.parametrize(
    ("library", "genes", "rows", "why"),
    [
        (SYMBOLS, GENES, [], "were tested"),
        (SYMBOLS, GENES, [199], "were tested"),
        (SYMBOLS, MOUSE, range(8), "as for mouse"),
        (SYMBOLS, GENES.assign(symbol=""), range(8), "Give a gene table"),
        (ENTREZ, GENES, range(8), "enrichment: gene_table"),
        (ENTREZ, GENES.assign(gene=np.arange(N).astype(str)), range(8), "row numbers"),
    ],
)
def test_nothing_found_gives_a_header_and_the_reason(enrich, library, genes, rows, why):
    result = enrich(gmt(library), genes, rows)
    assert result.table.empty and result.biomarkers.empty
    assert list(result.table) == run.OVERLAP_COLUMNS.split()
    assert why in " ".join(result.notes)


def test_mouse_works_with_a_mouse_library(enrich):
    assert enrich(gmt(MOUSE["symbol"].to_numpy()), MOUSE).table["overlap"][0] == 8


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "reactome, wikipathways, hallmark"),
        (b"", "holds no genes"),
        (b"a\t\tA\nb,,A,B\n", "line 2"),
        (b"<html>\t\tA", "web page"),
    ],
)
def test_bad_libraries_are_refused_early(tmp_path, content, message):
    if content is not None:
        (tmp_path / "sets.gmt").write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        check_gene_sets(Enrichment(gene_sets=tmp_path / "sets.gmt"))


def test_every_shipped_pathway_is_in_a_real_library(shared):
    paths = [*(shared / "gene_sets").glob("[hr]*.gmt"), *(shared / "gene_sets").glob("*entrez.gmt")]
    names = {plain_name(name) for path in paths for name in read_gmt(path)}
    assert pathways_of_interest(Enrichment(pathways_of_interest="lung_cancer")) <= names
