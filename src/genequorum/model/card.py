"""What someone who is handed a model needs to know."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from genequorum.model.equation import Equation, equation_of, r_code, spreadsheet_formula
from genequorum.model.inputs import SCALES, SMALLEST_SHARE_OF_GENES

if TYPE_CHECKING:
    from genequorum.model.frozen import Bridging, Combined, FrozenModel, Score

PREVALENCES = (0.01, 0.1, 0.5)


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


def counted(samples: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in samples.items())


def bridging_text(own: Bridging) -> str:
    lost = (
        f" The platform lacks {', '.join(own.genes_left_out)}, so the held-out scores and any "
        "operating point overstate what is left of the panel."
    )
    if own.auc is None:
        return (
            f"Calibrated on {sum(own.samples.values())} samples of the new platform, which were "
            "taken to be an unselected draw of patients like those in training. The score's level "
            f"is known to within {1.96 * own.error:.2f} standard deviations (95%). The held-out "
            f"scores are those of the training platform.{lost * bool(own.genes_left_out)}"
        )
    return (
        f"Calibrated on {counted(own.samples)} samples of the new platform, whose AUC is "
        f"{own.auc:.2f}. Each left out in turn, {own.called_right} of {sum(own.samples.values())} "
        f"are called right. The cut-off is known to within {1.96 * own.error:.2f} standard "
        f"deviations of a class (95%), which could cost about {own.loss:.2f} of balanced accuracy; "
        "four times the samples would halve that margin. The held-out scores are those of the "
        f"training platform.{lost * bool(own.genes_left_out)}"
    )


def input_text(model: FrozenModel) -> str:
    if not model.normalisation:
        return (
            f"Input: the {len(model.genes)} panel genes of one sample or many, as "
            f"{SCALES[model.scale]}; --scale names counts, linear, log2 or ct instead. No other "
            "gene is read, and a sample's depth or constant offset makes no difference."
        )
    text = f"Input: {SCALES[model.scale]}, as in training. Every panel gene must be present."
    return text + (model.scale == "counts") * (
        f" Give the whole table: normalisation needs at least {SMALLEST_SHARE_OF_GENES:.0%} of "
        f"the {len(model.normalisation.genes):,} genes that it was made on."
    )


def scores_text(scores: dict[str, Score]) -> str:
    return "; ".join(
        f"{name.replace('c_index', 'C-index').replace('_', ' ').replace('auc', 'AUC')} "
        f"{own.value:.3f} ({own.low:.3f} to {own.high:.3f})"
        for name, own in scores.items()
    )


def cohorts_text(model: FrozenModel) -> list[str]:
    if len(names := model.provenance.get("cohorts", [])) < 2:
        return []
    unit = (
        "cohorts that were left out"
        if model.provenance["cohorts_left_out"]
        else "their held-out patients"
    )
    return [f"The training cohorts were {', '.join(names)}. The scores are means over {unit}."]


def combined_text(own: Combined) -> str:
    needed = (
        f"{name} ({', '.join(kinds) or 'a number'})" for name, kinds in own.covariates.items()
    )
    return (
        f"With --samples FILE, the gene score is combined with {'; '.join(needed)}. That model's "
        f"held-out scores are: {scores_text(own.held_out)}."
    )


def decision_text(model: FrozenModel) -> Iterator[str]:
    if model.outcome == "value":
        count = sum(model.provenance["samples"].values())
        yield f"It predicts {model.measures}, in the unit of the {count} training samples."
        return
    if model.outcome == "survival":
        yield (
            f"Trained on {counted(model.provenance['samples'])}. The risk is the log hazard ratio "
            "against the average training patient, and the high-risk group lies above the training "
            f"median. Survival is given at {', '.join(f'{own:g}' for own in model.horizons)}, in "
            f"the unit of {model.measures}."
        )
        return
    aims = [f"aim at a {name} of {share:g}" for name, share in model.operating_point.items()]
    rule = (
        "are of the most probable class" if model.cutoffs is None else "weigh the classes equally"
    )
    trained = model.provenance["samples"]
    yield (
        f"Calls {aims[0] if aims else rule}. Trained on {counted(trained)}; probabilities are "
        "calibrated for those class shares."
    )
    if "sensitivity" in model.held_out:
        found, cleared = (model.held_out[name].value for name in ("sensitivity", "specificity"))
        positive, values = model.classes[model.focus], []
        for share in sorted({*PREVALENCES, round(trained[positive] / sum(trained.values()), 2)}):
            right, wrong = found * share, (1 - cleared) * (1 - share)
            true, false = cleared * (1 - share), (1 - found) * share
            both = (right / max(right + wrong, 1e-12), true / max(true + false, 1e-12))
            values.append(f"{both[0]:.2f} and {both[1]:.2f} at {share:.0%}")
        yield (
            f"The positive class is {positive}. Its positive and negative predictive values, by "
            f"its prevalence, are {'; '.join(values)}. --prevalence adjusts the probabilities."
        )


def gene_table(model: FrozenModel, equation: Equation | None) -> str:
    table = pd.DataFrame({"symbol": model.symbols, "gene": model.ids})
    for at in model.scored_classes if equation else []:
        heading = f"weight ({model.classes[at]})" if model.outcome == "classes" else "weight"
        table[heading] = equation and equation.weights[at].round(4)
    table["direction"] = [gene.direction for gene in model.genes]
    table["typical level"] = [gene.level and round(gene.level, 1) for gene in model.genes]
    table["substitutes (r)"] = [gene.substitutes for gene in model.genes]
    table = table.drop(columns=["gene"] * (model.ids == model.symbols))
    return table.dropna(axis="columns").to_string(index=False) if len(table) else "It is empty."


def equation_blocks(model: FrozenModel, equation: Equation, pseudocount: float) -> Iterator[str]:
    at, pair = model.focus, len(model.scored_classes) == 1
    rule = (
        f"The score is the log odds of {model.classes[at]}, which is called above "
        f"{equation.cutoffs[at]:.6g}."
        if pair
        else "Call the class whose score stands furthest above its cut-off."
    )
    if model.outcome == "survival":
        rule = f"The score is the risk, which is high above {equation.cutoffs[at]:.6g}."
    if model.outcome == "value":
        rule = "The score is the predicted value."
    yield textwrap.fill(
        f"In a spreadsheet: put the {SCALES[model.scale]} in B2 to B{len(model.genes) + 1}, in the "
        f"order above. {rule} The equation makes none of the checks that `predict` makes.",
        96,
    )
    for at in model.scored_classes:
        heading = f"{model.classes[at]} (cut-off {equation.cutoffs[at]:.6g}):\n" * (not pair)
        own = (equation.weights[at], equation.intercepts[at])
        yield heading + spreadsheet_formula(*own, model.scale, pseudocount)
    yield "In R, where x is one sample's values, named by gene or in the order above:"
    yield "\n".join(r_code(model, equation, pseudocount))


def write_card(model: FrozenModel) -> list[str]:
    sharing = "This model holds no sample id and no individual's profile."
    if model.learner["kind"] != "linear":
        sharing = "This model holds individuals' values of the panel genes. Share it with care."
    question = " v ".join(model.classes) if model.outcome == "classes" else model.measures
    paragraphs = [
        f"{model.study}: {question}",
        f"Verdict: {model.verdict}. {model.verdict_sentence}",
        *cautions(model),
        f"Held-out scores, with 95% intervals: {scores_text(model.held_out)}.",
        *cohorts_text(model),
        *([bridging_text(model.bridging)] if model.bridging else []),
        *decision_text(model),
        input_text(model),
        *([combined_text(model.combined)] if model.combined else []),
        f"Sharing: {sharing}",
        "Use: genequorum predict MODEL EXPRESSION --out predictions.tsv. For research only.",
        "Panel: a weight is the change in score for one unit of the gene's normalised value, and "
        "the typical level is that value's median. For expression data the unit is log2.",
    ]
    equation = equation_of(model)
    blocks = [*(textwrap.fill(text, 96) for text in paragraphs), gene_table(model, equation)]
    if equation and model.self_normalising:
        blocks += equation_blocks(model, equation, model.self_normalising.pseudocount)
    return "\n\n".join(blocks).splitlines()
