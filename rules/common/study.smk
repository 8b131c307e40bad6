# Load the study. There is no `configfile:` line, so a user's study inherits nothing.

import sys

from genequorum.errors import InputError
from genequorum.launch.checks import check_settings
from genequorum.layout import workflow_root
from genequorum.study.loading import load_study

STUDY_FILES = workflow.overwrite_configfiles or [workflow_root() / "config.yaml"]
try:
    STUDY = load_study(STUDY_FILES, workflow.config_settings.config)
    check_settings(STUDY, str(STUDY_FILES[0]))
except InputError as error:
    sys.exit(f"Error: {error}")

# Scripts read the cache and the addresses from here: they are no reason to rerun a job.
config.clear()
config["services"] = STUDY.services.model_dump(mode="json")
