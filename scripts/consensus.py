from harness import job

import numpy as np

from genequorum.artifacts import read_json
from genequorum.consensus.votes import hold_vote, save_ballots
from genequorum.protocols.frequent import frequent_variant
from genequorum.search.selection import load_selections

with job(snakemake):
    selections, screened = (
        load_selections(snakemake.input.searches),
        read_json(snakemake.input.pools),
    )
    voting, seed, ballots = snakemake.params.voting, snakemake.params.seed, []
    for split, (pool, _) in enumerate(screened):
        own = [one for one in selections if one.split == split]
        ballot = hold_vote(own, voting["round_share"], np.array(pool))
        sizes = voting["most_frequent"] if voting["round_share"] else {}
        ballots.append([ballot, *frequent_variant(ballot, own, sizes, seed)])
    save_ballots(snakemake.output[0], ballots)
