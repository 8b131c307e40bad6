from harness import job

from genequorum.artifacts import read_arrays
from genequorum.consensus.votes import hold_votes, save_ballots
from genequorum.search.job import load_selections
from genequorum.study.recipe import Consensus

with job(snakemake):
    selections = load_selections(snakemake.input.searches)
    pools = read_arrays(snakemake.input.pools)
    settings = Consensus(**snakemake.params.consensus)
    save_ballots(
        snakemake.output[0], hold_votes(selections, settings, snakemake.params.seed, **pools)
    )
