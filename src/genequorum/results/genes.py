"""The tables of one comparison's searches, votes and genes."""

import numpy as np
import pandas as pd

from genequorum.consensus.votes import Ballot
from genequorum.inference.stability import nogueira, selection_frequency, substitutes
from genequorum.inference.verdicts import differ_alone, support
from genequorum.results.findings import Findings
from genequorum.splits.cohorts import aligned
from genequorum.splits.comparison import ALL_SAMPLES
from genequorum.splits.scaling import centred_within

SEARCHED = ("selector", "classifier", "split", "round", "cost", "scored", "remembered", "skipped")


def directions(findings: Findings, genes: np.ndarray) -> dict[str, np.ndarray]:
    outcome = findings.outcome
    means = outcome.changes(aligned(findings.samples.values[genes], outcome))[0]
    # Several classes: the one that stands furthest from the rest.
    contrasts = (means - means.mean(axis=0)) * len(means) / (len(means) - 1)
    focus = np.abs(contrasts).argmax(axis=0)
    focus[:] = (
        focus if not findings.focus else 1 if findings.positive is None else findings.positive
    )
    change = contrasts[focus, np.arange(len(genes))]
    return {
        "direction": np.where(change > 0, "up", "down"),
        "in_class": np.full(len(genes), findings.focus) if findings.focus else outcome.names[focus],
        "change": change,
    }


def effect_column(findings: Findings, change: np.ndarray, logged: bool) -> dict[str, np.ndarray]:
    outcome = findings.outcome
    if outcome.kind == "classes":
        return {"log2_fold_change" if logged else "mean_difference": change}
    values = centred_within(findings.samples.values[findings.panel], outcome.cohorts)
    effects = outcome.effects(values)[0][:, 0]
    return (
        {"hazard_ratio": np.exp(effects)}
        if outcome.kind == "survival"
        else {"correlation": np.tanh(effects)}
    )


def panel_table(findings: Findings, supported: bool, logged: bool) -> pd.DataFrame:
    panel, samples, ballot = findings.panel, findings.samples, findings.ballots[0]
    votes, frequency = (
        np.zeros(len(samples.values), dtype=int),
        np.full(len(samples.values), np.nan),
    )
    votes[ballot.pool] = ballot.votes()
    if in_folds := findings.in_folds.get("panel"):
        frequency = selection_frequency(in_folds, len(votes))
    forced, moves = np.isin(panel, findings.comparison.forced), directions(findings, panel)
    earned = ~forced
    earned[forced] = differ_alone(samples.of_genes(panel[forced]))
    described = {
        "rank": np.arange(1, len(panel) + 1),
        "votes": votes[panel],
        "weight": np.nan,
        "voters": len(ballot.voters),
        "votes_by_chance": votes.sum() / len(ballot.pool),
        "frequency": frequency[panel],
        "frequency_by_chance": frequency.mean(),
        "direction": moves["direction"],
        "in_class": moves["in_class"],
        **effect_column(findings, moves["change"], logged),
        "substitutes": substitutes(
            aligned(samples.values, samples.outcome), panel, findings.genes["symbol"].to_numpy()
        ),
        "support": support(earned & supported),
        "forced": forced,
        "reference": np.isin(panel, findings.chosen[ALL_SAMPLES]["steady"]),
        "level": samples.of_genes(panel).typical(),
    }
    return findings.genes.iloc[panel].assign(**described)


def vote_table(ballot: Ballot) -> pd.DataFrame:
    """How many genes got each number of votes, beside independent random voters."""
    expected = ballot.expected_counts()
    observed = np.bincount(ballot.votes(), minlength=len(expected))
    counts = {
        "variant": ballot.variant,
        "votes": np.arange(len(expected)),
        "genes": observed,
        "by_chance": expected,
        "genes_at_least": observed[::-1].cumsum()[::-1],
        "by_chance_at_least": expected[::-1].cumsum()[::-1],
    }
    return pd.DataFrame(counts).assign(beyond_chance=ballot.beyond_chance())


def fold_panels(findings: Findings) -> pd.DataFrame:
    count = findings.comparison.folds.max() + 1
    rows = [
        (at // count + 1, at % count + 1, *gene, rank)
        for at, panel in enumerate(findings.in_folds.get("panel", []))
        for rank, gene in enumerate(findings.genes.iloc[panel].to_numpy(), 1)
    ]
    return pd.DataFrame(rows, columns=["repeat", "fold", "gene", "symbol", "rank"])


def stability_table(findings: Findings) -> pd.DataFrame:
    rows = [
        (model, nogueira(sets, len(findings.genes))) for model, sets in findings.in_folds.items()
    ]
    return pd.DataFrame(rows, columns=["model", "stability"])


def gene_tables(findings: Findings, supported: bool, logged: bool) -> dict[str, pd.DataFrame]:
    panels = panel_table(findings, supported, logged)
    lists = {
        name: findings.genes.iloc[rows].assign(**directions(findings, rows), beyond_chance=beyond)
        for name, (rows, beyond) in findings.gene_lists().items()
    }
    listed = pd.concat(lists, names=["gene_list"]).reset_index("gene_list").drop(columns="change")
    doubted = panels["gene"][panels["support"] == "unsupported"]
    voters = pd.DataFrame(
        [(b.variant, *cell, len(genes)) for b in findings.ballots for *cell, genes in b.voters],
        columns=["variant", "selector", "fitness", "genes"],
    )
    searches = {name: [getattr(one, name) for one in findings.selections] for name in SEARCHED}
    shares = [(float(cut), share) for cut, share in findings.correlations.items()]
    return {
        "panels": panels,
        "fold_panels": fold_panels(findings),
        "gene_lists": listed.assign(support=support(supported & ~listed["gene"].isin(doubted))),
        "votes": pd.concat(map(vote_table, findings.ballots)),
        "voters": voters.groupby(["variant", "selector", "fitness"], as_index=False).mean(),
        "searches": pd.DataFrame(searches).assign(
            genes=[len(s.genes) for s in findings.selections]
        ),
        "correlations": pd.DataFrame(shares, columns=["beyond", "share_of_pairs"]),
    }
