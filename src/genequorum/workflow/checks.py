"""What can be checked from the settings alone, before any data is read."""

from pathlib import Path

from genequorum.errors import InputError
from genequorum.rsession import require_r
from genequorum.search.fitness import CLASSIFIERS, CRITERIA, check_parameters, classifier_parameters
from genequorum.search.selectors import SELECTORS, load_selector
from genequorum.source.paths import local_files
from genequorum.study.recipe import Steps
from genequorum.study.schema import Study


def check_steps(steps: Steps, study: Study) -> None:
    unset: dict[str, dict] = {
        name: {} for name in (steps.final.tuner, *steps.consensus.most_frequent)
    }
    for name, own in (unset | steps.search.selectors).items():
        # Loading a selector is slow, and a bare, known name needs no more checking.
        if own or name not in SELECTORS:
            load_selector(name, own)
    guides = dict(steps.search.fitness)
    for name in guides.keys() & CRITERIA.keys():
        check_parameters(name, guides.pop(name), {})
    for name, own in (*guides.items(), *steps.final.classifiers.items()):
        if own or name not in CLASSIFIERS:
            check_parameters(name, own, classifier_parameters(name))
    for name in steps.genes.measured_in:
        if name not in study.validation:
            raise InputError(f"genes.measured_in names `{name}`. Add it under `validation`.")


def input_files(study: Study) -> list[Path]:
    own = [path for source in study.sources() for path in local_files(source)]
    return [*own, *study.enrichment.local_files()]


def check_settings(study: Study, origin: str) -> None:
    for name, recipe in study.recipes.items():
        try:
            for steps in (recipe, *recipe.overrides):
                check_steps(steps, study)
        except InputError as error:
            raise InputError(f"{origin}: recipes.{name}: {error}") from None
    for path in input_files(study):
        if not path.exists():
            raise InputError(f"{path}: no such file. Check the path in {origin}.")


def check_r(study: Study) -> None:
    engines = [study.normalise, *(outside.normalise for outside in study.validation.values())]
    packages = ["edgeR"] if any(own.engine == "edger" for own in engines) else []
    if any(source.gdc and source.gdc.client == "tcgabiolinks" for source in study.sources()):
        packages.append("TCGAbiolinks")
    if packages:
        require_r(packages)
