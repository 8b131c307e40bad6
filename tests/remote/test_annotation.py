import numpy as np
import pandas as pd
import pytest
from loopback.geo import GENE_INFO, add_human_genes

from genequorum.errors import InputError
from genequorum.source.annotation import annotate
from genequorum.source.dataset import Dataset
from genequorum.source.fetch import fetch_all
from genequorum.study.data import Source
from genequorum.study.remote import Enrichment

pytest_plugins = ["loopback.fixtures"]

TP53, EGFR, NOVEL = "ENSG00000141510", "ENSG00000146648", "ENSG00000999999"


def dataset(ids):
    values = pd.DataFrame({"s": np.arange(len(ids), dtype=float)}, index=ids)
    genes = pd.DataFrame("", index=ids, columns=["symbol", "gene_type"])
    return Dataset(values, pd.DataFrame(index=["s"]), genes)


@pytest.mark.parametrize(
    "ids",
    [[f"{TP53}.3", EGFR, NOVEL], ["7157", "1956", "99999"], ["tp53", "EGFR", "NOVEL"]],
)
def test_any_id_column_of_a_gene_table_matches(tmp_path, services, ids):
    table = tmp_path / "genes.csv"
    table.write_text(
        "Gene stable ID,NCBI gene ID,Gene name,Gene type\n"
        f"{EGFR}.9,1956,EGFR,protein-coding\n{TP53}.17,7157,TP53,lncRNA\n"
    )
    named = annotate(dataset(ids), table, services)
    assert list(named.genes.index) == ids
    assert list(named.genes["symbol"][:2]) == ["TP53", "EGFR"]
    assert list(named.genes["gene_type"]) == ["lncRNA", "protein_coding", ""]
    assert "2 of 3" in named.notes[0]


@pytest.mark.parametrize(
    ("first", "kind"), [("ENSMUSG00000059552", "mouse"), ("ENST00000269305.9", "transcript")]
)
def test_mouse_and_transcript_ids_are_named(tmp_path, services, first, kind):
    table = tmp_path / "genes.tsv"
    table.write_text(f"id\tsymbol\n{TP53}\tTP53\n")
    with pytest.raises(InputError, match=f"None of .* {kind}"):
        annotate(dataset([first]), table, services)
    assert kind in annotate(dataset([first]), None, services).notes[0]
    table.write_text(f"id\tsymbol\n{first}\tTrp53\n")
    assert list(annotate(dataset([first]), table, services).genes["symbol"]) == ["Trp53"]


def test_probes_collapse_but_genes_that_share_a_symbol_do_not(tmp_path, services):
    table = tmp_path / "genes.tsv"
    table.write_text(f"id\tsymbol\n{TP53}\tY_RNA\n{EGFR}\tY_RNA\n")
    assert len(annotate(dataset([TP53, EGFR]), table, services).values) == 2
    table.write_text(
        "ID\tgene_assignment\n7892501\tNM_1 // KRAS // x /// NM_2 // KRAS // y\n"
        "7892502\tNM_1 // KRAS // x\n7892503\t---\n7892504\t---\n"
    )
    named = annotate(dataset([f"789250{n}" for n in "2134"]), table, services)
    assert named.genes["symbol"].to_dict() == {"7892501": "KRAS", "7892503": "", "7892504": ""}


def test_annotation_is_downloaded_and_used_only_on_request(server, services, tmp_path):
    add_human_genes(server, [(7157, "TP53", "protein-coding", TP53)])
    local = [Source(expression=tmp_path / "counts.tsv")]
    fetch_all(local, Enrichment(gene_sets=tmp_path / "sets.gmt"), services)
    assert server.log == []
    assert not services.cache.exists()
    asking = services.model_copy(update={"annotation": True})
    fetch_all(local, Enrichment(), asking)
    for ids in ([f"{TP53}.1"], ["7157"]):
        assert list(annotate(dataset(ids), None, asking).genes["symbol"]) == ["TP53"]
        assert list(annotate(dataset(ids), None, services).genes["symbol"]) == [""]


def test_ncbis_gene_info_gives_official_symbols_for_each_ensembl_id(tmp_path, services):
    rows = [
        ["9606", "7157", "TP53", "-", "P53", f"MIM:191170|Ensembl:{TP53}|Ensembl:{NOVEL}", "17"],
        ["9606", "4535", "ND1", "-", "-", f"Ensembl:{EGFR}", "MT"],
        ["9606", "100", "LOC100", "-", "-", "-", "1"],
    ]
    rest = [["protein-coding", "TP53"], ["protein-coding", "MT-ND1"], ["ncRNA", "-"]]
    lines = [[*a, "-", 'a 5" end', *b, *"-----"] for a, b in zip(rows, rest, strict=True)]
    table = tmp_path / "Homo_sapiens.gene_info"
    table.write_text("".join("\t".join(cells) + "\n" for cells in [GENE_INFO, *lines]))
    by_ensembl = annotate(dataset([TP53, EGFR, NOVEL]), table, services).genes
    assert by_ensembl["symbol"].tolist() == ["TP53", "MT-ND1", "TP53"]
    by_entrez = annotate(dataset(["7157", "100"]), table, services).genes
    assert by_entrez.to_numpy().tolist() == [["TP53", "protein_coding"], ["LOC100", "ncRNA"]]


def test_row_numbers_are_not_entrez_ids(services):
    asking = services.model_copy(update={"annotation": True})
    assert set(annotate(dataset(["1", "2", "3"]), None, asking).genes["symbol"]) == {""}


@pytest.mark.parametrize(
    ("name", "gene", "symbol"),
    [
        ("annotation/GPL96.soft.gz", "1053_at", "RFC2"),
        ("annotation/GPL97.annot.gz", "200001_at", "CAPNS1"),
        ("annotation/GPL96_probe_symbol.tsv.gz", "117_at", "HSPA6"),
        ("annotation/gencode_v36_genes.tsv.gz", f"{TP53}.1", "TP53"),
        ("annotation/entrez_symbol_aliases.tsv.gz", "7157", "TP53"),
        ("geo/hu6800_probe_symbol.tsv.gz", "AB000114_at", "OMD"),
    ],
)
def test_real_gene_tables(shared, services, name, gene, symbol):
    assert list(annotate(dataset([gene]), shared / name, services).genes["symbol"]) == [symbol]
