"""Render the report: one page that needs no network."""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from genequorum.outcome import BRIDGING_DRAWS
from genequorum.provenance import versions
from genequorum.report import (
    data_methods,
    glance,
    methods,
    names,
    pathway_views,
    patient_views,
    sources,
    views,
)
from genequorum.report.embed import embedded
from genequorum.report.tables import body, cell, is_numeric
from genequorum.results.load import Results
from genequorum.study.schema import Study


def methods_paragraphs(study: Study, tables: Results) -> list[tuple[str, str]]:
    """Each is a heading and a text."""
    paragraphs = data_methods.data_paragraphs(study, tables)
    gaps = any("missing values" in note for note in tables.about["normalisation"]["notes"])
    for name in study.recipes:
        own = [result for result in tables.comparisons if result.recipe == name]
        paragraphs += methods.recipe_paragraphs(study, own, gaps)
    paragraphs.append(("Covariates and confounders", data_methods.covariate_text(study, tables)))
    paragraphs.append(("External cohorts", data_methods.external_text(study, tables)))
    if study.enrichment.gene_sets:
        paragraphs.append(("Pathways", methods.ENRICHMENT_TEXT))
    return paragraphs


def render_report(study: Study, tables: Results) -> str:
    environment = Environment(
        loader=PackageLoader("genequorum.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": cell,
        "body": body,
        "with_interval": names.with_interval,
        "named": names.title,
        "anchor": names.anchor,
        "listed": names.listed,
    }
    environment.tests["numeric"] = is_numeric
    environment.globals |= {
        "views": views,
        "pathway_views": pathway_views,
        "patient_views": patient_views,
        "glance": glance,
        "names": names,
        "sources": sources,
        "bridging_draws": BRIDGING_DRAWS,
        "capitalised": lambda name: name.capitalize().replace("_", " "),
        "embedded": partial(embedded, tables.folder),
        "recipe_of": lambda result: study.recipe(result.recipe, result.classes),
    }
    records, paragraphs = tables.about, methods_paragraphs(study, tables)
    return environment.get_template("report.html").render(
        study=study,
        tables=tables,
        results=tables.comparisons,
        paragraphs=paragraphs,
        references=methods.references(" ".join(text for _, text in paragraphs)),
        versions=versions() | records["normalisation"]["versions"],
        **records,
    )
