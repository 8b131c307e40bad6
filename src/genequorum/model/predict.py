"""Classify new samples, each by itself, or say why that cannot be done."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.model.card import INPUTS, SMALLEST_SHARE_OF_GENES, cautions
from genequorum.model.format import FrozenModel
from genequorum.names import listed
from genequorum.normalise.scale import detect_scale
from genequorum.source.gene_ids import locate_genes

FAR = "far from the training data"


@dataclass(frozen=True)
class Calls:
    table: pd.DataFrame
    notes: list[str]


def distances(model: FrozenModel, values: np.ndarray) -> np.ndarray:
    return np.sqrt((model.panel().standardise(values) ** 2).sum(axis=1) / max(len(values), 1))


def panel_values(
    model: FrozenModel, values: np.ndarray, genes: pd.DataFrame, samples: pd.Index, origin: str
) -> np.ndarray:
    """The panel genes on the training scale. `genes` has a row, by id, for each value row."""
    frozen = model.normalisation
    rows = locate_genes(frozen.genes, model.normalisation_symbols, genes.index, genes["symbol"])
    panel = pd.Index(frozen.genes).get_indexer(model.ids)
    symbols = np.array([gene.symbol for gene in model.genes])
    if (absent := rows[panel] < 0).any():
        raise InputError(
            f"{origin} lacks {absent.sum()} of the model's {len(panel)} panel genes: "
            f"{listed(symbols[absent].tolist(), 50)}. Its ids look like {genes.index[0]!r}, "
            f"and the model's like {model.ids[0]!r}; if they are of another kind, give --genes."
        )
    aligned = np.where(rows[:, None] >= 0, values[rows], np.nan)
    if frozen.scale == "counts":
        check_counts(model, values, aligned, samples, origin)
    normalised = frozen.apply(aligned)[panel]

    blank = np.isnan(normalised)
    unusable = blank.mean(axis=0) > 0.5 if model.accepts_missing else blank.any(axis=0)
    if unusable.any():
        raise InputError(
            f"In {origin}, {listed(samples[unusable])} has no value for the panel genes "
            f"{listed(symbols[blank[:, unusable].any(axis=1)].tolist(), 50)}. Fill them in, or "
            "remove those samples."
        )
    filled = np.where(blank, model.panel().scaling.mean[:, None], normalised)
    if frozen.scale != "counts" and (distances(model, filled) > model.farthest).mean() > 0.5:
        check_scale(model, values, origin)
    return normalised


def check_scale(model: FrozenModel, values: np.ndarray, origin: str) -> None:
    found, wanted = detect_scale(values), model.normalisation.scale
    if model.scale_detected and found.scale != wanted:
        raise InputError(
            f"{origin} is on the wrong scale: the model needs {INPUTS[wanted]}. "
            f"It was judged to be `{found.scale}` ({found.reason})."
        )


def check_counts(
    model: FrozenModel, values: np.ndarray, aligned: np.ndarray, samples: pd.Index, origin: str
) -> None:
    present = (~np.isnan(aligned)).sum(axis=0)
    if present.min() < SMALLEST_SHARE_OF_GENES * len(aligned):
        raise InputError(
            f"{origin} has only {present.min():,} of the {len(aligned):,} genes that normalisation "
            f"was made on, and it needs {SMALLEST_SHARE_OF_GENES:.0%} of them. Give the whole "
            "count table, not only the panel genes."
        )
    if (empty := np.nansum(aligned, axis=0) == 0).any():
        raise InputError(f"In {origin}, {listed(samples[empty])} has no reads. Remove it.")
    check_scale(model, values, origin)


def predict(
    model: FrozenModel, values: np.ndarray, genes: pd.DataFrame, samples: pd.Index, origin: str
) -> Calls:
    normalised = panel_values(model, values, genes, samples, origin)
    blank, panel = np.isnan(normalised), model.panel()
    filled = np.where(blank, panel.scaling.mean[:, None], normalised)
    probabilities = panel.probabilities(filled)
    far = distances(model, filled) > model.farthest
    table = pd.DataFrame(
        {
            "sample": samples,
            "prediction": np.array(model.classes)[probabilities.argmax(axis=1)],
            **{f"p_{name}": probabilities[:, at] for at, name in enumerate(model.classes)},
        }
    )
    notes = cautions(model)
    doubts = {FAR: far, "filled in with training means": blank.any(axis=0)}
    for doubt, own in doubts.items():
        if own.any():
            notes.append(f"{own.sum()} sample(s) are {doubt}: {listed(samples[own], 50)}.")
    doubts["unsupported (no_signal)"] = np.full(len(samples), model.verdict == "no_signal")
    if any(own.any() for own in doubts.values()):
        table["warning"] = ["; ".join(d for d in doubts if doubts[d][at]) for at in table.index]
    return Calls(table, notes)
