"""The votes of one split's searches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genequorum.artifacts import FilePath, read_json, write_json
from genequorum.search.selection import Selection


class Voter(NamedTuple):
    selector: str
    classifier: str
    genes: np.ndarray


@dataclass(frozen=True)
class Ballot:
    pool: np.ndarray
    """The candidate genes, in the order of the screen."""
    voters: list[Voter]
    variant: str = ""
    """Blank for the ballot that chooses the panel."""

    def votes(self) -> np.ndarray:
        """The votes of each gene of the pool."""
        cast = np.concatenate([voter.genes for voter in self.voters])
        return np.bincount(cast, minlength=self.pool.max() + 1)[self.pool]

    def at_least(self, votes: int) -> np.ndarray:
        return self.pool[self.votes() >= votes]

    def expected_counts(self) -> np.ndarray:
        """Genes with 0, 1, 2 ... votes if each voter drew its set's size at random."""
        distribution = np.ones(1)
        for voter in self.voters:
            chance = len(voter.genes) / len(self.pool)
            distribution = np.convolve(distribution, [1 - chance, chance])
        return distribution * len(self.pool)

    def beyond_chance(self) -> np.ndarray:
        """Whether more genes have at least 0, 1, 2 ... votes than random voters would give."""
        from scipy.special import bdtrc  # slow to import, and the vote itself can spare it

        expected = self.expected_counts()
        observed = np.bincount(self.votes(), minlength=len(expected))
        found, chance = (own[::-1].cumsum()[::-1] for own in (observed, expected / len(self.pool)))
        return bdtrc(found - 1, len(self.pool), chance.clip(0, 1)) <= 0.05


def rounds_of(selections: Sequence[Selection]) -> dict[tuple[str, str], list[np.ndarray]]:
    """The genes of each round, by selector and classifier."""
    rounds = defaultdict(list)
    for one in sorted(selections, key=lambda one: (one.selector, one.classifier, one.round)):
        rounds[one.selector, one.classifier].append(one.genes)
    return rounds


def hold_vote(
    selections: Sequence[Selection], round_share: float | None, pool: np.ndarray
) -> Ballot:
    voters = []
    for cell, sets in rounds_of(selections).items():
        if round_share is not None:
            counts = np.bincount(np.concatenate(sets))
            sets = [np.flatnonzero(counts >= round_share * len(sets) - 1e-9)]
        voters += [Voter(*cell, genes) for genes in sets]
    return Ballot(pool, voters)


def save_ballots(path: FilePath, ballots: Sequence[Sequence[Ballot]]) -> None:
    """For each split, its ballot and then any variants."""
    write_json(path, [[vars(ballot) for ballot in own] for own in ballots], indent=None)


def load_ballots(path: FilePath) -> list[list[Ballot]]:
    def ballot(pool: list, voters: list, variant: str) -> Ballot:
        cast = [Voter(name, by, np.array(genes, dtype=np.int64)) for name, by, genes in voters]
        return Ballot(np.array(pool), cast, variant)

    return [[ballot(**content) for content in own] for own in read_json(path)]
