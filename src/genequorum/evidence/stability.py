"""Would the same genes be chosen again, and what could stand in for them?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.consensus.votes import Ballot
from genequorum.splits.training import Training, unit_rows

SUBSTITUTES = 3
SUBSTITUTE_CORRELATION = 0.6


def selection_frequency(sets: Sequence[np.ndarray], n_genes: int) -> np.ndarray:
    return np.bincount(np.concatenate(sets), minlength=n_genes) / len(sets)


def nogueira(sets: Sequence[np.ndarray], n_genes: int) -> float:
    """1 for identical sets, about 0 for random ones; NaN if nothing or everything is chosen."""
    frequency = selection_frequency(sets, n_genes)
    chance = frequency.mean()
    if len(sets) < 2 or chance in (0, 1):
        return np.nan
    variance = (frequency * (1 - frequency)).mean() * len(sets) / (len(sets) - 1)
    return float(1 - variance / (chance * (1 - chance)))


def substitutes(values: np.ndarray, panel: np.ndarray, symbols: np.ndarray) -> list[str]:
    """For each panel gene, the genes outside the panel that follow it most closely."""
    unit = unit_rows(values)
    found = []
    for start in range(0, len(panel), 256):
        block = unit[panel[start : start + 256]] @ unit.T
        block[:, panel] = 0
        for own in block:
            close = np.flatnonzero(np.abs(own) >= SUBSTITUTE_CORRELATION)
            closest = close[np.argsort(-np.abs(own[close]), kind="stable")][:SUBSTITUTES]
            found.append("; ".join(f"{symbols[gene]} ({own[gene]:.2f})" for gene in closest))
    return found


def describe_panel(
    data: Training,
    genes: pd.DataFrame,
    classes: Sequence[str],
    positive: int | None,
    ballot: Ballot,
    panels: Sequence[np.ndarray],
) -> pd.DataFrame:
    """A row for each gene of `panels[0]`, the delivered panel. The others are the folds'."""
    panel, in_folds, n_genes = panels[0], panels[1:], len(data.values)
    votes = np.zeros(n_genes, dtype=int)
    votes[ballot.pool] = ballot.votes()
    chosen = data.values[panel].astype(np.float64)
    means = np.array([chosen[:, data.labels == c].mean(axis=1) for c in range(len(classes))])
    # Several classes: the one that stands furthest from the rest.
    contrasts = (means - means.mean(axis=0)) * len(classes) / (len(classes) - 1)
    focus = np.abs(contrasts).argmax(axis=0) if positive is None else np.full(len(panel), positive)
    change = contrasts[focus, np.arange(len(panel))]
    frequency = selection_frequency(in_folds, n_genes) if in_folds else np.full(n_genes, np.nan)
    return pd.DataFrame(
        {
            "gene": genes["gene"].to_numpy()[panel],
            "symbol": genes["symbol"].to_numpy()[panel],
            "rank": np.arange(1, len(panel) + 1),
            "votes": votes[panel],
            "voters": len(ballot.sets()),
            "votes_by_chance": votes.sum() / len(ballot.pool),
            "frequency": frequency[panel],
            "frequency_by_chance": frequency.mean(),
            "direction": np.where(change > 0, "up", "down"),
            "in_class": np.array(classes)[focus],
            "log2_fold_change": change,
            "substitutes": substitutes(data.values, panel, genes["symbol"].to_numpy()),
        }
    )
