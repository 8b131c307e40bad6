"""A damaged file is read, or refused with a message. It never causes a traceback."""

import gzip
import json
import random

import pandas as pd
import pytest
from loopback.geo import series_matrix
from loopback.simulated import project

from genequorum.enrich.gene_sets import read_gmt
from genequorum.errors import InputError
from genequorum.source.gdc.catalogue import read_metadata, read_sample_sheet
from genequorum.source.gdc.clinical import describe_patients, read_clinical
from genequorum.source.gdc.counts import assemble
from genequorum.source.gene_tables import look_up, read_gene_table
from genequorum.source.geo.soft import read_series_matrix, read_values

ROUNDS = 200
GDC = project()
FILE = next(iter(GDC.files))
VALUES = pd.DataFrame({"GSM1": [1.5, 2], "GSM2": [3, 4]}, index=["a_at", "b_at"])
PIECES = [b"", b"\t", b"\n", b"\r", b'"', b"\xff", b"\0", b":", b"///", b"-1", b"null", b"[]", b"!"]


def read_matrix(path):
    matrix = read_series_matrix(path)
    assert matrix.samples.map(type).eq(str).all(axis=None)
    assert matrix.is_empty or list(read_values(matrix, [])) == list(matrix.samples.index)


def read_genes(path):
    genes, _ = look_up(VALUES.index, read_gene_table(path))
    assert genes["symbol"].map(type).eq(str).all()


PARSERS = {
    "matrix": (series_matrix("GSE1", "GPL1", VALUES, [["k: v", "j: w"]]), read_matrix),
    "platform": (
        b"^Annotation\n!platform_table_begin\nID\tGene symbol\na_at\tA///B\n!platform_table_end\n",
        read_genes,
    ),
    "genes": (b"id\tsymbol\tgene_type\na_at\tA\tprotein-coding\nb_at\tB\tncRNA\n", read_genes),
    "gmt": (b"one\t\tA\tB,1.0\ntwo%WikiPathways_1%WP1%Homo\turl\t1\t2\n", read_gmt),
    "star": (GDC.content(FILE)[:600], lambda path: assemble([("s", "f", path.read_bytes())])),
    "metadata": (
        json.dumps([GDC.files[FILE]]).encode(),
        lambda path: [file.is_ffpe for file in read_metadata(path)],
    ),
    "sheet": (
        b"File Name\tCase ID\tSample ID\nx.htseq.counts.gz\tTCGA-AA-0001\tTCGA-AA-0001-01A\n",
        read_sample_sheet,
    ),
    "clinical": (
        b"submitter_id\tgender\ttumor_stage\nTCGA-AA-0001\tmale\tstage ib\nTCGA-AA-0002\t--\t--\n",
        lambda path: describe_patients(read_clinical(path), None),
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_files(tmp_path, name):
    clean, parse = PARSERS[name]
    draw, path, refused = random.Random(name), tmp_path / "file", 0
    for _ in range(ROUNDS):
        content = clean
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(content) + 1)
            end = at + draw.choice([0, 1, 1, 5, 30, 1000])
            content = content[:at] + draw.choice(PIECES) + content[end:]
        if draw.random() < 0.1:
            content = gzip.compress(content, mtime=0)[: draw.choice([20, None])]
        path.write_bytes(content)
        try:
            parse(path)
        except InputError:
            refused += 1
    assert 0 < refused < ROUNDS
