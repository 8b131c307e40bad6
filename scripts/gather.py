from pathlib import Path

from harness import job, save_tables

from genequorum.artifacts import read_json
from genequorum.evidence.gather import gather, load_evidence

with job(snakemake):
    files = snakemake.input
    permuted = [Path(path).parents[1] for path in files.permutations]
    folders = [Path(path).parent for path in files.tests]
    evidence = [load_evidence(own, snakemake.params.tables, permuted.count(own)) for own in folders]
    save_tables(snakemake.output, gather(evidence, read_json(files.record)["logged"]))
