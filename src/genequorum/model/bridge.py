"""Carry a frozen model to another platform or lab, with a few labelled samples from there.

Only each gene's level is learnt anew. A few samples cannot improve on the weights.
"""

from typing import cast

import numpy as np
from scipy.special import ndtr, ndtri

from genequorum.errors import InputError
from genequorum.model.card import write_card
from genequorum.model.frozen import (
    FORMAT,
    Bridging,
    FrozenModel,
    PanelGene,
    SelfNormalisation,
    pack,
)
from genequorum.model.inputs import UNLOGGED, NewSamples, model_values
from genequorum.model.learners import Linear
from genequorum.model.likeness import USUAL_SHIFT, distances
from genequorum.model.transform import PSEUDOCOUNT, SelfNormalising
from genequorum.names import listed
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.ranks import rank_pairs
from genequorum.source.scale import Scale

FEWEST_SAMPLES = 2  # of each class
FEWEST_UNLABELLED = 10  # for survival or a value, whose outcomes calibration does not read
FEWEST_GENES = 2
REVERSED = 0.1  # an AUC this low is a mistake rather than bad luck


def for_input(frozen: FrozenModel, new: NewSamples) -> FrozenModel:
    """The model on the genes that `new` measures, and expecting its scale."""
    kept, scale = new.rows_of(frozen) >= 0, new.scale or frozen.scale
    if not kept.all():
        frozen = without_genes(frozen, kept, new)
    changes: dict[str, object] = {
        "format": FORMAT,
        "scale_detected": scale == frozen.scale and frozen.scale_detected,
    }
    if own := frozen.self_normalising:
        changes["genes"] = with_probes(frozen, new)
        share = max(own.pseudocount, PSEUDOCOUNT * (scale in UNLOGGED))
        changes["self_normalising"] = SelfNormalisation(
            scale=scale.replace("as_is", "log2"), pseudocount=share
        )
    elif (scale := scale.replace("log2", "as_is")) != frozen.scale:
        if scale == "counts":
            raise InputError("This model is not self-normalising. Give CPM, with --scale linear.")
        plain = FrozenNormalisation(cast(Scale, scale), frozen.ids)
        changes |= {"normalisation": plain, "normalisation_symbols": frozen.symbols}
    return frozen.model_copy(update=changes)


def with_probes(frozen: FrozenModel, new: NewSamples) -> list[PanelGene]:
    """Of a gene's several probes, the one whose level is learnt must be read from then on."""
    rows, several = new.rows_of(frozen), new.symbols.duplicated(keep=False) & (new.symbols != "")
    return [
        gene.model_copy(update={"gene": new.values.index[row]}) if several.iloc[row] else gene
        for gene, row in zip(frozen.genes, rows, strict=True)
    ]


def without_genes(frozen: FrozenModel, kept: np.ndarray, new: NewSamples) -> FrozenModel:
    model, learner = frozen.model(), frozen.model().learner
    if kept.sum() < FEWEST_GENES or not isinstance(learner, Linear):
        raise new.lacks(frozen)
    genes = [gene for gene, own in zip(frozen.genes, kept, strict=True) if own]
    fewer = frozen.model_copy(update={"genes": genes})
    weights = learner.weights[:, kept]
    if isinstance(model.transform, SelfNormalising):
        weights = weights - weights.mean(axis=1, keepdims=True)
    # A sample midway between the classes keeps its score.
    before = learner.scores(model.transform.scaled(frozen.midpoint()[0][:, None]))[0]
    after = weights @ fewer.model().transform.scaled(fewer.midpoint()[0][:, None])[0]
    return fewer.model_copy(update={"learner": pack(Linear(weights, before - after))})


def shifted(frozen: FrozenModel, values: np.ndarray, labels: np.ndarray) -> FrozenModel:
    """With each gene moved, so that the classes' midpoint lies where it did in training."""
    prepared, (midpoint, shares) = frozen.model().transform.prepared(values), frozen.midpoint()
    means = np.array([prepared[:, labels == own].mean(axis=1) for own in range(len(shares))])
    moves = zip(frozen.genes, (shares @ means - midpoint).tolist(), strict=True)
    return frozen.model_copy(update={"genes": [gene.moved(step) for gene, step in moves]})


def certainty(frozen: FrozenModel, values: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """How well the bridging samples fix the cut-off, and how each is called without itself."""
    right = 0
    for left_out in np.eye(len(labels), dtype=bool):
        model = shifted(frozen, values[:, ~left_out], labels[~left_out]).model()
        right += int(model.predict(values[:, left_out]).decisions[0] == labels[left_out][0])
    # In standard deviations of a class, a mean of class means is this uncertain.
    error = np.sqrt((frozen.midpoint()[1] ** 2 / np.bincount(labels)).sum())
    half_gap = ndtri(np.clip(frozen.held_out["auc"].value, 0.5, 0.9999)) / np.sqrt(2)
    worst = ndtr(half_gap + ndtri(0.975) * error * np.array([-1, 1])).mean()
    return {"called_right": right, "error": float(error), "loss": float(ndtr(half_gap) - worst)}


def bridge(frozen: FrozenModel, new: NewSamples, labels: np.ndarray) -> FrozenModel:
    """`labels` gives each sample's place among the model's classes, or -1. Else it is 0."""
    moved = for_input(frozen, new)
    values, reasons = model_values(moved, new)
    used = (labels >= 0) & (reasons == "")
    values, labels, names = values[:, used], labels[used], frozen.classes
    fewest, needed = FEWEST_SAMPLES, "labelled samples of each class"
    if frozen.outcome != "classes":
        names, fewest, needed = ["unselected"], FEWEST_UNLABELLED, "samples"
    counts = np.bincount(labels, minlength=len(names))
    if counts.min() < fewest:
        found = ", ".join(f"{count} {name!r}" for name, count in zip(names, counts, strict=True))
        unusable = f" {listed(new.values.columns[reasons != ''])} cannot be used ({max(reasons)})."
        raise InputError(
            f"Calibration needs at least {fewest} {needed}, and {new.origin} has {found}."
            + unusable * any(reasons)
            + " Name the classes as the model does." * (len(names) > 1)
        )
    sure = certainty(moved, values, labels) if len(names) > 1 else {"error": len(labels) ** -0.5}
    moved = shifted(moved, values, labels)
    transform = moved.model().transform
    if len(names) > 1:
        wins, pairs = rank_pairs(moved.model().predict(values).scores, np.eye(len(counts))[labels])
        sure["auc"] = float((wins / pairs).mean())
    if sure.get("auc", 1) < REVERSED:
        raise InputError(
            f"In {new.origin} the panel orders the classes the wrong way round, so no model was "
            "written. Check the labels, and --scale: Ct values fall as expression rises."
        )
    # The new levels are estimates, and the new platform may be noisier.
    farthest = max(
        frozen.farthest * np.hypot(1, sure["error"]),
        2 * distances(transform.z_scores(values)).max(),
    )
    record = Bridging(
        samples=dict(zip(names, counts.tolist(), strict=True)),
        genes_left_out=(frozen.bridging.genes_left_out if frozen.bridging else [])
        + [name for name in frozen.symbols if name not in moved.symbols],
        **sure,
    )
    moved = moved.model_copy(
        update={
            "bridging": record,
            "farthest": round(float(farthest), 1),
            "levels": None,
            "usual_shift": USUAL_SHIFT,
        }
    )
    return moved.model_copy(update={"card": write_card(moved)})
