"""What can be checked from the settings alone, before any data is read."""

import subprocess
import sys
from pathlib import Path

from genequorum.errors import InputError
from genequorum.rsession import require_r
from genequorum.search.fitness import (
    CLASSIFIERS,
    CRITERIA,
    check_criterion,
    check_parameters,
    classifier_parameters,
)
from genequorum.search.selectors import SELECTORS, load_selector
from genequorum.source.paths import local_files
from genequorum.study.genes import gene_files
from genequorum.study.recipe import LINEAR_MODELS, Recipe
from genequorum.study.schema import Study

# As in a job, pandas and Arrow are loaded before R is.
START_R = """
import sys, pandas, pyarrow
from genequorum.rsession import start_r
try:
    load = start_r().baseenv["loadNamespace"]
    for package in sys.argv[1:]:
        load(package)
except Exception as error:
    sys.exit(str(error))
"""


def check_steps(steps: Recipe, study: Study) -> None:
    unset: dict[str, dict] = {
        name: {} for name in (steps.final.tuner, *steps.consensus.most_frequent)
    }
    for name, own in (unset | steps.search.selectors).items():
        # Loading a selector is slow, and a bare, known name needs no more checking.
        if own or name not in SELECTORS:
            load_selector(name, own)
    kind, guides = study.question.kind, dict(steps.search.fitness)
    for name in guides.keys() & CRITERIA[kind].keys() if kind == "classes" else []:
        check_criterion(kind, name, guides.pop(name))
    for name, own in (*guides.items(), *steps.final.classifiers.items()):
        if kind != "classes":
            check_criterion(kind, name, own)
        elif own or name not in CLASSIFIERS:
            check_parameters(name, own, classifier_parameters(name))
    if kind != "classes" and steps.final.classifiers.keys() - {LINEAR_MODELS[kind]}:
        raise InputError(
            f"For this outcome, `final.classifiers` can only be {LINEAR_MODELS[kind]}."
        )
    point = steps.operating_point
    if kind != "classes" and (
        point or steps.final.model != "ridge" or steps.final.resample != "none"
    ):
        raise InputError(
            "`operating_point`, `final.model` and `final.resample` are for classes only."
        )
    for name in steps.genes.measured_in:
        if name not in study.validation:
            raise InputError(f"genes.measured_in names `{name}`. Add it under `validation`.")


def input_files(study: Study) -> list[Path]:
    own = [path for source in study.sources() for path in local_files(source)]
    return [*own, *settings_files(study)]


def settings_files(study: Study) -> list[Path]:
    """Gene sets, lists and signatures."""
    steps = [own for recipe in study.recipes.values() for own in (recipe, *recipe.overrides)]
    lists = [path for own in steps for path in gene_files(own.genes, own.baselines.signatures)]
    return [*study.enrichment.local_files(), *lists]


def check_settings(study: Study, origin: str) -> None:
    for name, recipe in study.recipes.items():
        try:
            for classes in ([], *(own.classes for own in recipe.overrides)):
                check_steps(study.recipe(name, classes), study)
        except InputError as error:
            raise InputError(f"{origin}: recipes.{name}: {error}") from None
    for path in input_files(study):
        if not path.exists():
            raise InputError(f"{path}: no such file. Check the path in {origin}.")


def check_r(study: Study) -> None:
    engines = [own.normalise for own in (study.training() | study.validation).values()]
    packages = ["edgeR"] if any(own.engine == "edger" for own in engines) else []
    if any(source.gdc and source.gdc.client == "tcgabiolinks" for source in study.sources()):
        packages.append("TCGAbiolinks")
    if not packages:
        return
    require_r(packages)
    # An R that runs alone can still fail, or crash, inside a Python that has other libraries.
    command = [sys.executable, "-c", START_R, *packages]
    trial = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if trial.returncode:
        said = [line for line in trial.stderr.splitlines() if line.strip()][-4:]
        raise InputError(
            f"R is installed, but {' and '.join(packages)} cannot be loaded into this Python "
            f"({sys.executable}):\n    " + "\n    ".join(said or ["it crashed"]) + "\n"
            "This happens with conda's R and a Python from elsewhere. Take both from one place, or "
            "do without R: `normalise: {engine: builtin}` and the default GDC client give the "
            "same results."
        )
