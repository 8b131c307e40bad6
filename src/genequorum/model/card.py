"""What someone who is handed a model needs to know."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genequorum.model.frozen import FrozenModel

SMALLEST_SHARE_OF_GENES = 0.5
INPUTS = {
    "counts": "raw read counts (not TPM, FPKM or logged values)",
    "linear": "unlogged values, in the units of the training data",
    "as_is": "values on the scale of the training data, which were used as given",
}


def cautions(model: FrozenModel) -> list[str]:
    said = []
    if model.verdict == "no_signal":
        said.append(
            "This model's verdict is no_signal: its panel is unsupported, and its predictions are "
            "not known to be better than guessing."
        )
    elif not model.beats_chance:
        said.append(
            "This model's panel is unsupported: the cohort has signal, but these genes are not "
            "known to be better than guessing."
        )
    if model.other_classes:
        said.append(
            f"This model cannot return {', '.join(model.other_classes)}: such a sample is still "
            f"called one of {', '.join(model.classes)}."
        )
    return said


def write_card(model: FrozenModel) -> list[str]:
    needed = "Every panel gene must be present."
    if model.normalisation.scale == "counts":
        needed += (
            f" Give the whole table: normalisation needs at least {SMALLEST_SHARE_OF_GENES:.0%} of "
            f"the {len(model.normalisation.genes):,} genes that it was made on."
        )
    sharing = "It holds no sample id and no individual's profile."
    if model.learner["kind"] != "linear":
        sharing = (
            "Its support vectors are individuals' values of the panel genes. Share it with care."
        )
    trained = ", ".join(f"{count} {name}" for name, count in model.provenance["samples"].items())
    scores = "; ".join(
        f"{name.replace('_', ' ').replace('auc', 'AUC')} "
        f"{own.value:.3f} ({own.low:.3f} to {own.high:.3f})"
        for name, own in model.held_out.items()
    )
    genes = (g.symbol if g.symbol == g.gene else f"{g.symbol} ({g.gene})" for g in model.genes)
    paragraphs = [
        f"{model.study}: {' v '.join(model.classes)}",
        f"Verdict: {model.verdict}. {model.verdict_sentence}",
        *cautions(model),
        f"Held-out scores, with 95% intervals: {scores}.",
        f"Input: {INPUTS[model.normalisation.scale]}. {needed}",
        f"Panel: {', '.join(genes) or 'empty'}.",
        f"Trained on {trained}. Probabilities are calibrated for those class shares.",
        f"Sharing: {sharing}",
        "Use: genequorum predict MODEL EXPRESSION --out predictions.tsv. For research only.",
    ]
    return "\n\n".join(textwrap.fill(text, 96) for text in paragraphs).splitlines()
