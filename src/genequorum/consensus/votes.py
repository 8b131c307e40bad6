"""The votes of one split's searches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from genequorum.artifacts import FilePath, read_json, write_json
from genequorum.search.job import Selection
from genequorum.seeds import stream
from genequorum.study.recipe import Consensus

MAIN = ""
FREQUENT = "frequent:"  # also the prefix of this variant's model names


@dataclass(frozen=True)
class Voter:
    selector: str
    classifier: str
    variant: str
    genes: np.ndarray


@dataclass(frozen=True)
class Ballot:
    pool: np.ndarray
    """The candidate genes, in the order of the screen."""
    strengths: np.ndarray
    """Their strength in the screen, from 0 to 1."""
    voters: list[Voter]

    @property
    def variants(self) -> list[str]:
        return sorted({voter.variant for voter in self.voters})

    def sets(self, variant: str = MAIN) -> list[np.ndarray]:
        return [voter.genes for voter in self.voters if voter.variant == variant]

    def votes(self, variant: str = MAIN) -> np.ndarray:
        """The votes of each gene of the pool."""
        cast = np.concatenate(self.sets(variant))
        return np.bincount(cast, minlength=self.pool.max() + 1)[self.pool]

    def ranking(self) -> np.ndarray:
        """By votes times strength: searches also vote for noise that happens to fit together."""
        # The half vote keeps genes without any in the order of the screen.
        return self.pool[np.argsort(-(self.votes() + 0.5) * self.strengths, kind="stable")]

    def at_least(self, votes: int, variant: str = MAIN) -> np.ndarray:
        return self.pool[self.votes(variant) >= votes]

    def expected_counts(self, variant: str = MAIN) -> np.ndarray:
        """Genes with 0, 1, 2 ... votes if each voter drew its set's size at random."""
        distribution = np.ones(1)
        for genes in self.sets(variant):
            chance = len(genes) / len(self.pool)
            distribution = np.convolve(distribution, [1 - chance, chance])
        return distribution * len(self.pool)

    @classmethod
    def from_json(cls, content: dict) -> Self:
        voters = [
            Voter(**{**voter, "genes": np.array(voter["genes"], dtype=np.int64)})
            for voter in content["voters"]
        ]
        return cls(np.array(content["pool"]), np.array(content["strengths"]), voters)


def hold_vote(
    selections: Sequence[Selection],
    settings: Consensus,
    seed: int,
    pool: np.ndarray,
    strengths: np.ndarray,
) -> Ballot:
    rounds = defaultdict(list)
    for one in sorted(selections, key=lambda one: (one.selector, one.classifier, one.round)):
        rounds[one.selector, one.classifier].append(one.genes)

    voters = []
    for (selector, classifier), sets in rounds.items():
        if settings.round_share is None:
            voters += [Voter(selector, classifier, MAIN, genes) for genes in sets]
            continue
        counts = np.bincount(np.concatenate(sets))
        kept = np.flatnonzero(counts >= settings.round_share * len(sets) - 1e-9)
        voters.append(Voter(selector, classifier, MAIN, kept))
        if size := settings.most_frequent.get(selector):
            # Breaking ties by the screen would make selectors agree more than they do.
            chosen = stream(seed, "ties", selector, classifier).permutation(np.flatnonzero(counts))
            top = chosen[np.argsort(-counts[chosen], kind="stable")[:size]]
            voters.append(Voter(selector, classifier, FREQUENT, np.sort(top)))
    return Ballot(pool, strengths, voters)


def hold_votes(
    selections: Sequence[Selection],
    settings: Consensus,
    seed: int,
    pools: np.ndarray,
    strengths: np.ndarray,
) -> list[Ballot]:
    return [
        hold_vote([one for one in selections if one.split == split], settings, seed, *screened)
        for split, screened in enumerate(zip(pools, strengths, strict=True))
    ]


def save_ballots(path: FilePath, ballots: Sequence[Ballot]) -> None:
    write_json(path, [asdict(ballot) for ballot in ballots])


def load_ballots(path: FilePath) -> list[Ballot]:
    return [Ballot.from_json(content) for content in read_json(path)]
