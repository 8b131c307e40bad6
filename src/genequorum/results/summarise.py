"""One recipe on one comparison, as a results folder of its own. `gather` joins these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json, write_text
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.patients import column
from genequorum.evaluate.external import COLUMNS, ExternalTest
from genequorum.inference.permutation import PermutationTest
from genequorum.inference.verdicts import Verdict, holm
from genequorum.model.frozen import FrozenModel
from genequorum.names import is_plain
from genequorum.results.findings import Findings
from genequorum.results.freeze import freeze, with_weights
from genequorum.results.genes import gene_tables, stability_table
from genequorum.results.load import write_tables
from genequorum.results.plotted import plotted_tables
from genequorum.results.scores import (
    confounders,
    held_out_predictions,
    prediction_rows,
    score_tables,
)
from genequorum.source.scale import detect_scale
from genequorum.splits.folds import groups_per_class
from genequorum.study.data import NormaliseSettings


@dataclass(frozen=True)
class Context:
    """What a comparison's results take from the rest of the study."""

    recipe: str
    comparison: str
    study: str
    study_seed: int
    seed: int
    label: str
    confounders: Sequence[str]
    cohort: Cohort
    normalised: Path
    external: Mapping[str, tuple[Cohort, NormaliseSettings]]
    tests: Mapping[str, PermutationTest]
    """Of each of the recipe's comparisons."""
    permuted: Sequence[float]

    def verdict(self, findings: Findings, metrics: pd.DataFrame) -> Verdict:
        adjusted = holm(np.array([test.p_value for test in self.tests.values()]))
        metric, at = findings.outcome.headline, list(self.tests).index(self.comparison)
        panel = metrics.query("estimate == 'held_out' and model == 'panel' and metric == @metric")
        size = findings.outcome.effective_size(metric, findings.comparison.groups)
        score = panel[["value", "low", "high"]].mean()
        return Verdict(self.tests[self.comparison], adjusted[at], score, size, self.permuted)

    def model_fields(self, findings: Findings) -> dict[str, Any]:
        frozen, record = (
            read_json(self.normalised / f"{n}.json") for n in ("frozen", "normalisation")
        )
        symbols = pd.read_parquet(self.normalised / "genes.parquet").set_index("gene")["symbol"]
        sections = {"folds", "search", "consensus", "final"}
        return {
            "study": self.study,
            "other_classes": [name for name in self.cohort.classes if name not in findings.classes],
            "scale_detected": detect_scale(self.cohort.values).scale
            == record["scale"].replace("ct", "as_is"),
            "normalisation": frozen,
            "normalisation_symbols": symbols.reindex(frozen["genes"], fill_value="").tolist(),
            "provenance": {
                "seed": self.study_seed,
                "recipe": self.recipe,
                "settings": findings.recipe.model_dump(mode="json", include=sections),
                "versions": record["versions"],
            },
        }


def external_tables(
    findings: Findings, frozen: FrozenModel, context: Context
) -> tuple[list[dict], list[pd.DataFrame]]:
    """The rows of scores, and the predictions that `predict` gives."""
    rows, predictions, positive = [], [], findings.outcome.positive
    for name, (cohort, settings) in context.external.items():
        if test := ExternalTest.of(name, cohort, settings, context.cohort, frozen, positive):
            scores, called, prediction = test.as_frozen()
            rows += scores + test.bridged(context.seed)
            if prediction:
                samples, truth = called.samples.assign(cohort=name), called.outcome.labels
                predictions.append(prediction_rows(findings, samples, truth, prediction))
    return rows, predictions


def summarise(findings: Findings, context: Context, folder: Path) -> None:
    tables = score_tables(findings) | {"stability": stability_table(findings)}
    verdict = context.verdict(findings, tables["metrics"])
    logged = read_json(context.normalised / "normalisation.json")["logged"]
    tables |= gene_tables(findings, verdict.supported, logged) | plotted_tables(findings)
    stability = tables["stability"].query("model == 'panel'")["stability"].mean()
    positive = "" if findings.positive is None else findings.classes[findings.positive]
    row = {
        "classes": ";".join(findings.classes),
        **verdict.row(stability),
        "positive": positive,
        "self_normalising": findings.samples.units.shared,
    }

    predictions = held_out_predictions(findings)
    validation: list[dict] = []
    if "held_out" in findings.predictions:
        about = context.model_fields(findings)
        frozen = freeze(findings, verdict, tables, context.seed, about)
        write_text(folder / "model.json", frozen.model_dump_json(indent=1) + "\n")
        write_text(folder / "card.txt", "\n".join(frozen.card) + "\n")
        tables["panels"] = with_weights(tables["panels"], frozen)
        validation, external = external_tables(findings, frozen, context)
        predictions += external

    labels, given = (
        findings.outcome.labels,
        context.cohort.columns.iloc[findings.comparison.columns],
    )
    named = given[[column(given, name, "the sample table").name for name in context.confounders]]
    used = {
        "class": findings.classes,
        "samples": np.bincount(labels),
        "independent_groups": groups_per_class(labels, findings.comparison.groups),
    }
    tables |= {
        "verdicts": pd.DataFrame([row]),
        "predictions": pd.concat(predictions),
        "validation": pd.DataFrame(validation, columns=COLUMNS.split()),
        "samples_used": pd.DataFrame(used),
        # Sex is no confounder where it is the class.
        "confounders": confounders(findings, named, ["sex"] * is_plain(context.label, "sex")),
    }
    write_tables(folder, tables, recipe=context.recipe, comparison=context.comparison)
