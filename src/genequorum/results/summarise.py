"""One recipe on one comparison, as a results folder of its own. `gather` joins these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json, write_text
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.covariates import coding_of, encode
from genequorum.cohort.patients import column
from genequorum.evaluate.calibration import external_calibration
from genequorum.evaluate.external import COLUMNS, ExternalTest
from genequorum.evaluate.summary import Scores
from genequorum.inference.permutation import PermutationTest
from genequorum.inference.verdicts import Verdict, holm
from genequorum.model.frozen import FrozenModel
from genequorum.names import is_plain
from genequorum.results.by_cohort import genes_by_cohort, scores_by_cohort
from genequorum.results.calibration import calibration_rows, decision_curves
from genequorum.results.findings import Findings
from genequorum.results.freeze import freeze, freeze_combined, with_weights
from genequorum.results.genes import gene_tables, stability_table
from genequorum.results.load import write_tables
from genequorum.results.patients import patient_table
from genequorum.results.plotted import plotted_tables
from genequorum.results.scores import (
    confounders,
    held_out_predictions,
    prediction_rows,
    score_tables,
    with_rows,
)
from genequorum.source.scale import detect_scale
from genequorum.splits.folds import groups_per_class
from genequorum.study.data import CohortSettings, NormaliseSettings


@dataclass(frozen=True)
class Context:
    """What a comparison's results take from the rest of the study."""

    recipe: str
    comparison: str
    study: str
    study_seed: int
    seed: int
    question: CohortSettings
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
        return Verdict(
            findings.outcome, self.tests[self.comparison], adjusted[at], score, size, self.permuted
        )

    def model_fields(self, findings: Findings) -> dict[str, Any]:
        frozen, record = (
            read_json(self.normalised / f"{n}.json") for n in ("frozen", "normalisation")
        )
        symbols = pd.read_parquet(self.normalised / "genes.parquet").set_index("gene")["symbol"]
        sections = {"folds", "search", "consensus", "final"}
        return {
            "study": self.study,
            "other_classes": [name for name in self.cohort.classes if name not in findings.classes],
            "measures": self.question.time or self.question.value or "",
            "scale_detected": all(
                detect_scale(part.values).scale == own["scale"].replace("ct", "as_is")
                for part, own in zip(
                    self.cohort.each(), record.get("cohorts", {"": record}).values(), strict=True
                )
            ),
            "normalisation": frozen,
            "normalisation_symbols": symbols.reindex(frozen["genes"], fill_value="").tolist(),
            "provenance": {
                "seed": self.study_seed,
                "recipe": self.recipe,
                "cohorts": findings.sample_table["cohort"].unique().tolist(),
                "cohorts_left_out": findings.leaves_cohorts_out,
                "settings": findings.recipe.model_dump(mode="json", include=sections),
                "versions": record["versions"],
            },
        }


def external_tables(
    findings: Findings, frozen: FrozenModel, context: Context
) -> tuple[list[dict], list[pd.DataFrame], dict[str, pd.Index]]:
    """The rows of scores, the predictions that `predict` gives, and each cohort's samples."""
    rows, predictions, members, positive = [], [], {}, findings.metrics_refer_to
    for name, (cohort, settings) in context.external.items():
        if test := ExternalTest.of(
            name, cohort, settings, context.cohort, frozen, positive, context.seed
        ):
            scores, called, prediction = test.as_frozen()
            if prediction:
                samples = called.samples.assign(cohort=name)
                predictions.append(prediction_rows(findings, samples, prediction))
                patients = samples["patient"].to_numpy()
                found = external_calibration(called.outcome, prediction.scores, patients)
                scores += [
                    scores[0] | {"metric": metric, "value": value, "low": low, "high": high}
                    for metric, (value, low, high) in found.items()
                ]
            rows += scores + test.bridged()
            members[name] = test.samples.index
    return rows, predictions, members


def summarise(findings: Findings, context: Context, folder: Path) -> None:
    outcome, question = findings.outcome, context.question
    given = context.cohort.columns.iloc[findings.comparison.columns]
    coding = coding_of(given, question.covariates)
    scores = {estimate: Scores(own) for estimate, own in findings.predictions.items()}
    tables = score_tables(findings, scores) | {"stability": stability_table(findings)}
    if outcome.kind == "survival":
        from genequorum.results.survival import survival_tables  # statsmodels is slow to import

        covariates = findings.samples.with_features(encode(given, coding)).values
        ratios, curves = survival_tables(
            findings.predictions.get("held_out"), covariates, findings.sample_table["cohort"]
        )
        tables |= curves | {"metrics": with_rows(tables["metrics"], ratios)}
    verdict = context.verdict(findings, tables["metrics"])
    record = read_json(context.normalised / "normalisation.json")
    tables |= gene_tables(findings, verdict.supported, record["logged"]) | plotted_tables(findings)
    row = {
        "classes": ";".join(findings.classes) * (outcome.kind == "classes"),
        **verdict.row(tables["stability"].query("model == 'panel'")["stability"].mean()),
        "positive": findings.focus,
        "self_normalising": findings.samples.units.shared,
        "outcome": outcome.kind,
        "column": question.outcome_columns[0],
        "cohorts": len(findings.comparison.cohort_names),
        "cohorts_left_out": findings.leaves_cohorts_out,
    }

    predictions = held_out_predictions(findings)
    tables["patients"] = patient_table(predictions, outcome.kind)
    rows: list[dict] = []
    members = {"": findings.sample_table.index}
    if "held_out" in scores:
        tables["metrics"] = with_rows(tables["metrics"], calibration_rows(scores["held_out"]))
        about = context.model_fields(findings)
        if coding:
            about["combined"] = freeze_combined(findings, tables["metrics"], given, coding)
        frozen = freeze(findings, verdict, tables, context.seed, about, record["scale"])
        write_text(folder / "model.json", frozen.model_dump_json(indent=1) + "\n")
        write_text(folder / "card.txt", "\n".join(frozen.card) + "\n")
        tables["panels"] = with_weights(tables["panels"], frozen)
        rows, external, tested = external_tables(findings, frozen, context)
        predictions, members = predictions + external, members | tested

    validation = pd.DataFrame(rows, columns=COLUMNS.split())
    named = given[[column(given, name, "the sample table").name for name in question.confounders]]
    used = {
        "class": findings.classes,
        "samples": np.bincount(outcome.strata),
        "independent_groups": groups_per_class(outcome.strata, findings.comparison.groups),
        "class_number": pd.Index(context.cohort.classes).get_indexer(findings.classes) + 1,
    }
    studied = [(name, one) for name, own in members.items() for one in own]
    tables |= {
        "members": pd.DataFrame(studied, columns=["external", "sample"]),
        "decision_curves": decision_curves(findings),
        "verdicts": pd.DataFrame([row]),
        "predictions": pd.concat(predictions),
        "validation": validation,
        "by_cohort": scores_by_cohort(findings, scores.get("held_out"), validation, context.seed),
        "gene_effects": genes_by_cohort(findings, tables["panels"]),
        "samples_used": pd.DataFrame(used),
        # Sex is no confounder where it is the class.
        "confounders": confounders(
            findings, named, ["sex"] * is_plain(question.label or "", "sex")
        ),
    }
    write_tables(folder, tables, recipe=context.recipe, comparison=context.comparison)
