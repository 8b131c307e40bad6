"""A study from a file or from flags, for the commands that take either."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from genequorum.errors import InputError

if TYPE_CHECKING:
    from genequorum.study.schema import Study


@dataclass(frozen=True)
class Request:
    file: Path | None
    settings: dict[str, Any]
    """From flags: the whole study or, with a file, what overrules it."""
    recipe: dict[str, Any]
    """From flags too, for each recipe."""
    cores: int | None
    snakemake_options: list[str]

    def flags(self, recipes: Iterable[str] = ()) -> dict[str, Any]:
        """The settings, with those of a recipe applied to each of the study's own."""
        each = dict.fromkeys([*recipes] or ["panel"], self.recipe)
        return self.settings | without_unset({"recipes": each})

    def load(self) -> Study:
        from genequorum.study.loading import load_study, read_settings, validate_study
        from genequorum.workflow.checks import check_settings

        origin = str(self.file or "the flags")
        if self.file:
            recipes = read_settings(self.file).get("recipes")
            study = load_study(
                [self.file], self.flags(recipes if isinstance(recipes, dict) else {})
            )
        else:
            study = validate_study(self.flags(), Path.cwd(), origin)
        check_settings(study, origin)
        return study


def without_unset(settings: dict[str, Any]) -> dict[str, Any]:
    cleaned = {k: without_unset(v) if isinstance(v, dict) else v for k, v in settings.items()}
    return {key: value for key, value in cleaned.items() if value not in (None, {}, [])}


def assignments(flag: str, given: list[str] | None) -> dict[str, list[str]]:
    """`NAME=VALUE` flags, where a repeated name collects its values."""
    collected: dict[str, list[str]] = {}
    for text in given or []:
        name, equals, value = text.partition("=")
        if not equals and flag == "--keep":
            raise InputError(f"--keep takes COLUMN=VALUE, not {text!r}.")
        collected.setdefault(name, []).append(value if equals else name)
    return collected


def full(path: Path | None) -> str | None:
    return str(path.expanduser().absolute()) if path else None


def genes_or_files(given: list[str]) -> list[str]:
    """A file becomes a full path, and genes may be joined by commas."""
    from genequorum.study.genes import gene_or_file, is_file

    entries = (gene_or_file(text, Path.cwd()) for text in given)
    return [name.strip() for own in entries for name in ([own] if is_file(own) else own.split(","))]


def named_signature(text: str) -> tuple[str, list[str]]:
    from genequorum.study.genes import signature_name

    name, equals, genes = text.partition("=")
    named = equals and not Path(text).exists()
    return (
        (name, genes_or_files([genes])) if named else (signature_name(text), genes_or_files([text]))
    )


def study_command(action: Callable[[Request], None]) -> Callable[..., None]:
    def command(
        context: typer.Context,
        study: Annotated[Path | None, Argument(help="A study file.")] = None,
        expression: Annotated[Path | None, Option(help="Genes x samples, or the reverse.")] = None,
        samples: Annotated[Path | None, Option(help="A row for each sample, id first.")] = None,
        label: Annotated[str | None, Option(help="The column with the classes.")] = None,
        time: Annotated[str | None, Option(help="For survival: the column of times.")] = None,
        event: Annotated[str | None, Option(help="For survival: the column of events.")] = None,
        event_value: Annotated[
            list[str] | None, Option(help="An entry that means an event.")
        ] = None,
        horizon: Annotated[list[str] | None, Option(help="A time to predict survival at.")] = None,
        value: Annotated[str | None, Option(help="The column with a measured value.")] = None,
        patient: Annotated[str | None, Option(help="The column that names patients.")] = None,
        patient_pattern: Annotated[
            str | None, Option(help="A regular expression whose first group is the patient.")
        ] = None,
        batch: Annotated[str | None, Option(help="The column that names batches.")] = None,
        genes: Annotated[Path | None, Option(help="Gene ids, symbols and types.")] = None,
        transcripts: Annotated[Path | None, Option(help="A transcript-to-gene table.")] = None,
        gene_sets: Annotated[
            list[str] | None, Option(help="A GMT file, reactome, wikipathways or hallmark.")
        ] = None,
        keep: Annotated[list[str] | None, Option(help="COLUMN=VALUE: use only these rows.")] = None,
        classes: Annotated[
            list[str] | None,
            Option("--class", help="LABEL, or CLASS=LABEL to merge. Repeat it, in class order."),
        ] = None,
        positive: Annotated[str | None, Option(help="The positive class.")] = None,
        covariate: Annotated[list[str] | None, Option(help="A clinical column.")] = None,
        adjust: Annotated[
            bool, Option("--adjust", help="Find genes that add to the covariates.")
        ] = False,
        candidates: Annotated[
            list[str] | None, Option(help="A gene to search among, or a file.")
        ] = None,
        include: Annotated[list[str] | None, Option(help="A gene to force in, or a file.")] = None,
        exclude: Annotated[list[str] | None, Option(help="A gene to keep out, or a file.")] = None,
        signature: Annotated[
            list[str] | None, Option(help="FILE, NAME=FILE or NAME=GENE,GENE: a rival.")
        ] = None,
        confounder: Annotated[list[str] | None, Option(help="A column to test.")] = None,
        scale: Annotated[str | None, Option(help="counts, linear, log2, ct or as_is.")] = None,
        size: Annotated[str | None, Option(help="Genes in the panel, or auto.")] = None,
        seed: Annotated[int | None, Option(help="Default: 0.")] = None,
        out: Annotated[Path | None, Option(help="The results folder.")] = None,
        cores: Annotated[int | None, Option(min=1, help="Default: all.")] = None,
    ) -> None:
        from genequorum.study.remote import LIBRARIES

        if not study and not (expression and (label or time or event or value)):
            raise InputError(
                "Give a study file, or --expression, --samples and --label "
                "(or --time and --event, or --value)."
            )
        libraries = [n if n.lower() in LIBRARIES else full(Path(n)) for n in gene_sets or []]
        settings = {
            "out": full(out),
            "seed": seed,
            "source": {
                "expression": full(expression),
                "samples": full(samples),
                "genes": full(genes),
                "transcripts": full(transcripts),
            },
            "cohort": {
                "label": label,
                "time": time,
                "event": event,
                "event_values": event_value,
                "horizons": horizon,
                "value": value,
                "classes": assignments("--class", classes),
                "positive": positive,
                "keep": assignments("--keep", keep),
                "patient": patient,
                "patient_pattern": patient_pattern,
                "batch": batch,
                "covariates": covariate,
                "confounders": confounder,
            },
            "normalise": {"scale": scale},
            "enrichment": {"gene_sets": libraries},
        }
        lists = {"candidates": candidates, "include": include, "exclude": exclude}
        recipe = {
            "consensus": {"size": size},
            "genes": {key: genes_or_files(own or []) for key, own in lists.items()},
            "baselines": {"signatures": dict(map(named_signature, signature or []))},
            "adjust_for_covariates": adjust or None,
        }
        action(Request(study, without_unset(settings), recipe, cores, context.obj or []))

    return command
