"""Run the workflow through Snakemake, in this process."""

import io
import shutil
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stderr
from pathlib import Path

from ruamel.yaml import YAML

from genequorum.artifacts import NEARLY_FULL, write_text
from genequorum.cli.flags import Request
from genequorum.errors import DISK_FULL, InputError
from genequorum.layout import workflow_root
from genequorum.study.data import OUTCOME_KEYS
from genequorum.study.schema import Study
from genequorum.workflow.folder import RESOLVED, claim, closing_words, write_study_file
from genequorum.workflow.machine import usable_cores
from genequorum.workflow.ownership import adopt


def run_request(request: Request) -> None:
    if not request.file and "out" not in request.settings:
        raise InputError("Give --out, the folder for the results.")
    study = request.load()
    claim(study.out)
    by_flags = "source" in request.settings or any(
        key in request.settings.get("cohort", {}) for key in OUTCOME_KEYS
    )
    adopt(study, [request.file or study.out / "study.yaml"], by_flags)
    if not request.file:
        with io.StringIO() as text:
            writer = YAML()
            writer.width = 4096
            writer.dump({"format": 1, **request.flags(), "out": "."}, text)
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

    from snakemake_logger_plugin_genequorum import LogHandler

    # Flags are folded in and paths are absolute, so cluster jobs read the very same study.
    resolved = study.out / RESOLVED
    anchored = study.model_copy(update={"out": study.out})
    write_text(resolved, anchored.model_dump_json(exclude_unset=True, indent=1))
    arguments = ["--snakefile", str(workflow_root() / "Snakefile"), "--configfile", str(resolved)]
    arguments += ["--directory", str(study.out), *([] if options else ["--logger", "genequorum"])]
    if cores or "--profile" not in options:
        arguments += ["--cores", str(cores or usable_cores())]
    # Snakemake announces the profile that it always uses. Users' options may need its messages.
    with nullcontext() if options else redirect_stderr(io.StringIO()):
        parser, parsed = parse_args([*with_shipped_profile(options), *arguments])
    if not args_to_api(parsed, parser):
        sys.exit(DISK_FULL if shutil.disk_usage(study.out).free < NEARLY_FULL else 1)
    if not options and not LogHandler.saw_jobs:
        print(closing_words(study.out))
