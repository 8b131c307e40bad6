"""The commands. Each imports what it needs when it runs, so that the others start fast."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from genequorum.cli.flags import Request, study_command
from genequorum.errors import DISK_FULL, NO_ROOM, InputError, print_any_text

app = typer.Typer(
    help="From an expression cohort to a small gene panel, with held-out scores.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def run(request: Request) -> None:
    """Run a study file, or two tables given by flags. Options after `--` go to Snakemake."""
    from genequorum.cli.workflow import run_request

    run_request(request)


def check(request: Request) -> None:
    """Validate the inputs, and show the cohort, the plan and the expected time."""
    from genequorum.cli.check import check_study

    check_study(request.load(), request.cores)


def fetch(request: Request) -> None:
    """Only download. After this, the study runs without a network."""
    from genequorum.source.fetch import fetch_all
    from genequorum.workflow.checks import check_r

    study = request.load()
    try:
        check_r(study)
    except InputError as error:  # the cache may be meant for another machine
        print(f"Warning: the study cannot run here. {error}", file=sys.stderr)
    fetch_all(study.sources(), study.enrichment, study.services)
    print(f"All that this study downloads is in {study.services.cache}")


action: Callable[[Request], None]
for action in (run, check, fetch):
    app.command(action.__name__, help=action.__doc__)(study_command(action))


@app.command()
def init(
    study: Annotated[Path, typer.Argument(help="The file to write.")] = Path("study.yaml"),
) -> None:
    """Write a commented study file."""
    from genequorum.artifacts import write_text
    from genequorum.layout import workflow_root

    if study.exists():
        raise InputError(f"{study} exists already. Name another file.")
    write_text(study, (workflow_root() / "resources" / "study.yaml").read_text(encoding="utf-8"))
    print(f"Wrote {study}. Edit it, then run: genequorum check {study}")


ModelFile = Annotated[Path, typer.Argument(help="A file from models/ in a results folder.")]
Expression = Annotated[Path, typer.Argument(help="The panel's genes, or a whole table.")]
GeneTable = Annotated[Path | None, typer.Option(help="A table that names the new ids.")]
Transcripts = Annotated[Path | None, typer.Option(help="A transcript-to-gene table.")]
Scale = Annotated[str | None, typer.Option(help="counts, linear, log2 or ct. Default: as trained.")]


@app.command()
def predict(
    model: ModelFile,
    expression: Expression,
    out: Annotated[Path, typer.Option(help="The table of predictions to write.")],
    samples: Annotated[
        Path | None, typer.Option(help="Covariates, id first: use the panel together with them.")
    ] = None,
    genes: GeneTable = None,
    transcripts: Transcripts = None,
    scale: Scale = None,
    prevalence: Annotated[
        float | None, typer.Option(help="The positive class's share, for the probabilities.")
    ] = None,
    uncalibrated: Annotated[
        bool, typer.Option("--uncalibrated", help="Score samples of another platform all the same.")
    ] = False,
) -> None:
    """Score new samples with a frozen model."""
    from genequorum.cli.predict import predict_file
    from genequorum.study.data import Source

    source = Source(expression=expression, samples=samples, genes=genes, transcripts=transcripts)
    predict_file(model, source, out, scale, prevalence, uncalibrated)


@app.command()
def calibrate(
    model: ModelFile,
    expression: Expression,
    out: Annotated[Path, typer.Option(help="The new model to write.")],
    samples: Annotated[
        Path | None, typer.Option(help="For classes: a row for each labelled sample, id first.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="For classes: their column.")] = None,
    genes: GeneTable = None,
    transcripts: Transcripts = None,
    scale: Scale = None,
) -> None:
    """Carry a model to another platform or lab, with a few samples from there."""
    from genequorum.cli.predict import calibrate_file
    from genequorum.study.data import Source

    source = Source(expression=expression, samples=samples, genes=genes, transcripts=transcripts)
    calibrate_file(model, source, label, out, scale)


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for data and results.")] = Path("demo"),
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all.")] = None,
) -> None:
    """Run the whole workflow offline on a simulated cohort."""
    from genequorum.cli.demo import run_demo

    run_demo(out, cores)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # flags and paths could not hold an accent
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    print_any_text()
    # Imports make many objects that live to the end, and sweeping them takes half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    arguments = sys.argv[1:]
    ours = arguments.index("--") if "--" in arguments else len(arguments)
    try:
        app(arguments[:ours], prog_name="genequorum", obj=arguments[ours + 1 :])
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.errno in NO_ROOM:
            sys.exit(DISK_FULL)
        sys.exit(
            f"Error: {error.filename or 'a file could not be used'}: {error.strerror or error}"
        )
