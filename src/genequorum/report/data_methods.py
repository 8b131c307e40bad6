"""The methods text of the cohorts: who was studied, and what was done to their values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from genequorum.normalise.filters import MIN_COUNT, samples_needed
from genequorum.outcome import BRIDGING_DRAWS, BRIDGING_SAMPLES
from genequorum.report.names import counted, listed
from genequorum.report.sources import source_name
from genequorum.results.layout import ANALYSED, IN_CLASS, READ
from genequorum.results.load import Results
from genequorum.study.data import CohortSettings
from genequorum.study.schema import Study


def outcome_text(settings: CohortSettings) -> str:
    if settings.time:
        unit = f", in {settings.time_unit}" * bool(settings.time_unit)
        return f"the time in “{settings.time}”{unit}, with the event in “{settings.event}”"
    if settings.value:
        return f"the value in “{settings.value}”"
    classes = settings.classes if isinstance(settings.classes, dict) else {}
    merged = [f"{listed(own)} as {name}" for name, own in classes.items() if own != [name]]
    return f"the class in “{settings.label}”" + f" (with {'; '.join(merged)})" * bool(merged)


def flow_text(flow: pd.DataFrame) -> str:
    steps = flow.groupby("step", sort=False)["samples"].sum()
    gone = steps.drop([READ, ANALYSED, IN_CLASS], errors="ignore")
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in gone.items())
    sizes = flow[flow["step"] == IN_CLASS].groupby("class", sort=False)["samples"].sum()
    classes = ", ".join(f"{name}: {count:,}" for name, count in sizes.items())
    left = f"{gone.sum():,} left the study ({reasons}) and {steps[ANALYSED]:,}"
    return (
        f"{counted(steps[READ], 'sample')}, {left if len(gone) else 'all'} were analysed"
        + f" ({classes})" * bool(classes)
    )


def cohort_text(study: Study, tables: Results) -> str:
    origins: dict[str, list[str]] = {}
    for name, entry in study.training().items():
        source = f"{name} ({source_name(entry.source)})" if study.cohorts else ""
        origins.setdefault(outcome_text(entry.cohort), []).append(
            source or source_name(entry.source)
        )
    text = " ".join(
        f"Expression came from {listed(names)}, and the outcome was {outcome}."
        for outcome, names in origins.items()
    )
    flows: dict[str, list[str]] = {}
    for recipe, own in tables.sample_flow.query("role == 'training'").groupby("recipe", sort=False):
        flows.setdefault(flow_text(own), []).append(recipe)
    for flow, recipes in flows.items():
        text += f" In recipe {listed(recipes)}, of" if len(flows) > 1 else " Of"
        text += f" {flow}."
    together = " A patient's samples, and any copies or look-alikes, shared a held-out fold."
    return text + together * any(own.frozen for own in tables.comparisons)


def scale_text(record: Mapping[str, Any]) -> str:
    engine = "edgeR" if record["engine"] == "edger" else "genequorum's own implementation"
    thinned = f", thinned at random to at most {record['thinned_to'] or 0:,.0f} reads,"
    return {
        "counts": f"Counts were{thinned[1:] * bool(record['thinned_to'])} normalised by TMM "
        f"(Robinson and Oshlack 2010) with {engine}, and converted to log2 counts per million",
        "linear": "Values were converted to a log2 scale",
        "log2": "Values were used as given, on a log scale",
        "ct": "Ct values changed sign, so that they rise with expression",
        "as_is": "Values were used as given",
    }[record["scale"]]


def filter_text(study: Study, samples: int, record: Mapping[str, Any]) -> str:
    entry = next(iter(study.training().values()))
    needed = samples_needed(samples, entry.normalise.min_samples)
    seen = f"about {MIN_COUNT} reads" if record["scale"] == "counts" else "a value"
    other = record["genes_in"] - record["genes_coding"]
    return (
        f"Of {record['genes_in']:,} features, "
        + f"{other:,} were left out as not protein-coding, and " * bool(other)
        + f"{record['genes_kept']:,} were kept, because they varied and had {seen} in at least "
        f"{needed} samples. These filters read no outcome."
    )


def normalisation_text(study: Study, tables: Results) -> str:
    record = tables.about["normalisation"]
    if "cohorts" not in record:
        filters = filter_text(study, tables.about["normalised_samples"], record)
        return f"{filters} {scale_text(record)}."
    cohorts: dict[str, list[str]] = {}
    for name, own in record["cohorts"].items():
        cohorts.setdefault(scale_text(own), []).append(name)
    each = " ".join(f"{text} ({listed(names)})." for text, names in cohorts.items())
    coding = all(own.normalise.protein_coding for own in study.training().values())
    return (
        f"Each cohort was normalised by itself. {each} Genes were matched by symbol, and the "
        f"{record['genes_kept']:,} that all cohorts measure were kept"
        f"{', which leaves out any known not to code for a protein' * coding}. "
        "Samples were compared within their cohort, and genes that changed direction between "
        "cohorts were weighted down."
    )


def covariate_text(study: Study, tables: Results) -> str:
    text = "No clinical covariate was modelled."
    if len(tables.added_value):
        text = (
            f"The covariates ({listed(study.question.covariates)}) were modelled alone, and "
            "together with the panel's score, which entered out of fold. Both models were scored "
            "on the panel's folds, and any blank covariate was filled from the training fold."
        )
    if len(factors := tables.confounders["confounder"].unique()):
        text += (
            f" To look for confounding, the panel's held-out scores were compared within strata of "
            f"{listed(factors)}."
        )
    return text


def external_text(study: Study, tables: Results) -> str:
    if not study.validation:
        return "No external cohort was used."
    flows, text = tables.sample_flow.query("role == 'external'"), ""
    for name, entry in study.external().items():
        text += f"{name} came from {source_name(entry.source)}, with {outcome_text(entry.cohort)}. "
        own = flows[flows["cohort"] == name].drop_duplicates(["step", "class"])
        tested = name in set(tables.validation["cohort"])
        text += f"Of {flow_text(own)}. " if tested else "It could test no model. "
    if tables.validation.empty:
        return text.rstrip()
    limited = any(own.genes.measured_in for own in study.recipes.values())
    bridge = "on all of the cohort's samples, without their outcomes"
    if study.question.label:
        bridge = (
            f"on {BRIDGING_SAMPLES} labelled samples of each class, as the mean of "
            f"{BRIDGING_DRAWS} draws tested on the others"
        )
    return text + (
        f"{'Apart from limiting the candidate genes, e' if limited else 'E'}xternal cohorts took "
        "no part in training, and patients that they share with it were left out. Each frozen "
        f"model was scored as it is, and again after recalibration {bridge}."
    )


def data_paragraphs(study: Study, tables: Results) -> list[tuple[str, str]]:
    software = "The analysis ran in genequorum, a Snakemake workflow (Mölder et al. 2021), with "
    return [
        ("Cohort", f"{software}seed {study.seed}. {cohort_text(study, tables)}"),
        ("Filters and normalisation", normalisation_text(study, tables)),
    ]
