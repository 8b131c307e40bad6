from pathlib import Path

from harness import job

from genequorum.artifacts import read_json, write_json
from genequorum.results.gather import gather
from genequorum.results.layout import OF_PATHWAYS
from genequorum.results.load import write_tables

with job(snakemake):
    write_tables(Path(), gather(snakemake.input, OF_PATHWAYS))
    write_json(snakemake.output.about, read_json(Path(snakemake.input[0], "about.json")))
