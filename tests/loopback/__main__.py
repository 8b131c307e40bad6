"""Serve the public LUAD counts and gene sets, and print the `services` that point at them.

PYTHONPATH=tests python -m loopback DATA_FOLDER CACHE_FOLDER [PORT]
"""

import json
import sys
from pathlib import Path

import pandas as pd

from loopback.gdc import luad
from loopback.geo import add_human_genes
from loopback.server import Loopback


def add_public_data(server, data):
    server.apis["/gdc/"] = luad(data)
    server.add_gene_sets(
        reactome=(data / "gene_sets/reactome_2022.symbols.gmt").read_bytes(),
        wikipathways=(data / "gene_sets/wikipathways_20260610.entrez.gmt").read_bytes(),
        hallmark=(data / "gene_sets/hallmark_v7.0.symbols.gmt").read_bytes(),
    )
    entrez = pd.read_csv(data / "annotation/entrez_symbol_aliases.tsv.gz", sep="\t")
    gencode = pd.read_csv(data / "annotation/gencode_v36_genes.tsv.gz", sep="\t")
    ensembl = dict(zip(gencode["gene_name"], gencode["gene_id"].str[:15], strict=True))
    entrez["aliases"] = entrez["symbol"].map(ensembl)
    add_human_genes(server, entrez.to_numpy())


if __name__ == "__main__":
    data, cache, *port = sys.argv[1:]
    with Loopback(*map(int, port)) as server:
        add_public_data(server, Path(data))
        print(json.dumps({"services": server.services(Path(cache).absolute())}), flush=True)
        server.closing.wait()
