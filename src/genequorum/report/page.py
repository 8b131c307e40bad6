"""Render the report: one page that needs no network."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from genequorum.provenance import versions
from genequorum.report import methods, names, pathway_views, views
from genequorum.results.load import ComparisonResults, Results
from genequorum.study.recipe import Recipe
from genequorum.study.schema import Study

PIXELS_PER_REM = 22  # shows a figure's 9-point text at about the size of the page's


def embed(path: Path) -> dict[str, Any] | None:
    """A figure as a data address, with few enough colours to keep the page small."""
    if not path.exists():
        return None
    with Image.open(path) as image, io.BytesIO() as packed:
        small = image.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        # The octree averages the background with its neighbours, which would leave it grey.
        colours = np.reshape(small.getpalette() or [], (-1, 3))
        colours[colours.min(axis=1) >= 248] = 255
        small.putpalette(colours.ravel().tolist())
        small.save(packed, "PNG")
        address = "data:image/png;base64," + base64.b64encode(packed.getvalue()).decode()
        return {"address": address, "rem": round(image.width / PIXELS_PER_REM, 1)}


def cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def methods_paragraphs(
    study: Study, results: list[ComparisonResults], normalisation: Mapping[str, Any]
) -> list[tuple[str, str]]:
    """A heading and a text; comparisons that ran with the same settings share one."""
    paragraphs = [("Data", methods.data_text(normalisation, study.seed))]
    for name in study.recipes:
        titles = defaultdict(list)
        for result in results:
            if result.recipe == name:
                titles[methods.recipe_text(recipe_of(study, result), result)].append(
                    names.title(result)
                )
        for text, own in titles.items():
            scope = f", for {'; '.join(own)}" if len(titles) > 1 else ""
            paragraphs.append((f"Recipe {name}{scope}", text))
    if study.enrichment.gene_sets:
        paragraphs.append(("Pathways", methods.ENRICHMENT_TEXT))
    return paragraphs


def recipe_of(study: Study, result: ComparisonResults) -> Recipe:
    return study.recipe(result.recipe, result.classes)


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
        "with_interval": names.with_interval,
        "named": names.title,
    }
    environment.globals |= {
        "views": views,
        "pathway_views": pathway_views,
        "capitalised": str.capitalize,
        "names": names,
        "embed": lambda *parts: embed(
            tables.folder.joinpath("figures", *parts).with_suffix(".png")
        ),
        "recipe_of": lambda result: recipe_of(study, result),
    }
    results, records = tables.comparisons, tables.about
    paragraphs = methods_paragraphs(study, results, records["normalisation"])
    return environment.get_template("report.html").render(
        study=study,
        tables=tables,
        results=results,
        paragraphs=paragraphs,
        references=methods.references(" ".join(text for _, text in paragraphs)),
        versions=versions() | records["normalisation"]["versions"],
        **records,
    )
