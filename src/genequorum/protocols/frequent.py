"""A variant of the vote, in which each selector keeps its most frequent genes."""

from collections.abc import Mapping, Sequence

import numpy as np

from genequorum.consensus.votes import Ballot, Voter, rounds_of
from genequorum.search.selection import Selection
from genequorum.seeds import stream


def frequent_variant(
    ballot: Ballot, selections: Sequence[Selection], sizes: Mapping[str, int], seed: int
) -> list[Ballot]:
    """Empty unless `sizes` names one of the selectors."""
    voters = []
    for (selector, classifier), sets in rounds_of(selections).items():
        if size := sizes.get(selector):
            counts = np.bincount(np.concatenate(sets))
            # Breaking ties by the screen would make selectors agree more than they do.
            chosen = stream(seed, "ties", selector, classifier).permutation(np.flatnonzero(counts))
            top = chosen[np.argsort(-counts[chosen], kind="stable")[:size]]
            voters.append(Voter(selector, classifier, np.sort(top)))
    return [Ballot(ballot.pool, voters, "frequent")] if voters else []
