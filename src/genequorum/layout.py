"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed wheel, or at the top of a checkout."""
    installed = PACKAGE / "bundled"
    return installed if installed.is_dir() else PACKAGE.parents[1]
