# Load the study. There is no `configfile:` line, so a user's study inherits nothing.

import os
import sys
import threading
from pathlib import Path

from genequorum.errors import InputError, print_any_text
from genequorum.layout import workflow_root
from genequorum.results import layout
from genequorum.study.loading import load_study
from genequorum.workflow.checks import check_r, check_settings, settings_files
from genequorum.workflow.folder import RESOLVED, claim, closing_words, guard_report
from genequorum.workflow.folder import remove_scratch, remove_unfinished
from genequorum.workflow.ownership import adopt, make_room, release_unwritten

print_any_text()
# Jobs make and drop large arrays. By default glibc returns each to the system, which clears it anew.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))
STUDY_FILES = [
    Path(file).absolute()
    for file in workflow.overwrite_configfiles or [workflow_root() / "config.yaml"]
]
try:
    STUDY = load_study(STUDY_FILES, workflow.config_settings.config)
    check_settings(STUDY, str(STUDY_FILES[0]))
except InputError as error:
    sys.exit(f"Error: {error}")

# Scripts read the cache and the addresses from here: they are no reason to rerun a job.
config.clear()
config["services"] = STUDY.services.model_dump(mode="json")

FLAGS = {word.partition("=")[0] for word in sys.argv}
if "--report" in FLAGS:
    guard_report(STUDY.out)
elif workflow.is_main_process and not workflow.output_settings.dryrun:
    remove_unfinished(STUDY.out)

TRAINING, EXTERNAL, QUESTION = STUDY.training(), STUDY.external(), STUDY.question
GATHERED = [*layout.BY_COMPARISON, *["validation"] * bool(EXTERNAL)]
GATHERED += layout.OF_SURVIVAL * (QUESTION.kind == "survival")
NOT_FOUND = layout.table_paths(["genes_not_found"])
PATHWAYS = [*layout.table_paths(layout.OF_PATHWAYS), layout.ABOUT_GENE_SETS] * bool(
    STUDY.enrichment.gene_sets
)
TABLES = [
    *layout.table_paths([*GATHERED, *layout.OF_THE_COHORT, *layout.OF_PATIENTS]),
    *PATHWAYS,
    *NOT_FOUND,
    layout.ABOUT,
]


def start_run():
    try:
        claim(Path.cwd())
        if not STUDY_FILES[0].match(RESOLVED):  # the command line knows the user's own files
            adopt(STUDY, STUDY_FILES)
        if not workflow.deployment_settings.deployment_method:  # else the jobs bring their own R
            check_r(STUDY)
    except InputError as error:
        sys.exit(f"Error: {error}")
    remove_scratch(Path.cwd())
    make_room(Path.cwd(), TABLES)


def end_run():
    release_unwritten(Path.cwd())
    print(closing_words(Path.cwd()))
    # Python would wait a second for the timers that wake a scheduler with nothing left to run.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
