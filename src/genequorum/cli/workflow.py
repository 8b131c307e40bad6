"""Run the workflow through Snakemake, in this process."""

import io
import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext, redirect_stderr
from pathlib import Path

from ruamel.yaml import YAML

from genequorum.artifacts import write_text
from genequorum.cli.flags import Request
from genequorum.cli.progress import RunDisplay
from genequorum.errors import InputError
from genequorum.launch.folder import WORK, claim, closing_words, write_study_file
from genequorum.launch.machine import usable_cores
from genequorum.layout import workflow_root
from genequorum.study.schema import Study


def run_request(request: Request) -> None:
    if not request.file and "out" not in request.settings:
        raise InputError("Give --out, the folder for the results.")
    study = request.load()
    claim(study.out)
    if not request.file:
        with io.StringIO() as text:
            writer = YAML()
            writer.width = 4096
            writer.dump({"format": 1, **request.settings, "out": "."}, text)
            write_study_file(study.out / "study.yaml", text.getvalue())
    run_study(study, request.cores, request.snakemake_options)


def with_shipped_profile(options: Sequence[str]) -> list[str]:
    """Let `--profile slurm` mean the profile in the package, wherever that is installed."""
    shipped = {
        name: str(workflow_root() / "profiles/slurm") for name in ("slurm", "profiles/slurm")
    }
    return [
        shipped.get(word, word) if before == "--profile" and not Path(word).is_dir() else word
        for before, word in zip(["", *options], options, strict=False)
    ]


def run_study(study: Study, cores: int | None, options: Sequence[str] = ()) -> None:
    from snakemake.cli import args_to_api, parse_args
    from snakemake.logging import logger

    # Flags are folded in and paths are absolute, so cluster jobs read the very same study.
    resolved = study.out / WORK / "study.json"
    anchored = study.model_copy(update={"out": study.out})
    write_text(resolved, anchored.model_dump_json(exclude_unset=True, indent=1))
    arguments = ["--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(resolved)]
    arguments += ["--directory", str(study.out)]
    if cores or "--profile" not in options:
        arguments += ["--cores", str(cores or usable_cores())]
    # Snakemake announces the profile that it always uses. Users' options may need its messages.
    with nullcontext() if options else redirect_stderr(io.StringIO()):
        parser, parsed = parse_args([*with_shipped_profile(options), *arguments])
    display = RunDisplay(plain=bool(options))
    logger.addFilter(display)
    with closing(display):
        if not args_to_api(parsed, parser):
            sys.exit(1)
    if display.nothing_to_do:
        print(closing_words(study.out))
