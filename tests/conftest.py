import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and BLAS threads that wait for a busy core make small fits crawl.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@cache
def has_r():
    probe = "quit(status = !all(c('edgeR', 'TCGAbiolinks') %in% .packages(all.available = TRUE)))"
    return bool(shutil.which("Rscript")) and not subprocess.run(["Rscript", "-e", probe]).returncode


NEEDS = {
    "needs_r": (has_r, "R with edgeR and TCGAbiolinks is not installed"),
    "needs_shared": ((SHARED / "data").is_dir, "the public data in ../shared is absent"),
    "needs_browser": (lambda: shutil.which("chromium"), "chromium is not on PATH"),
    "needs_cjk_font": (
        lambda: shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"]),
        "no font with Chinese characters is installed",
    ),
    "needs_slurm": (
        lambda: (
            shutil.which("slurmctld") and os.geteuid() == 0 and (SHARED / "with-slurm").exists()
        ),
        "needs Slurm, root and ../shared/with-slurm",
    ),
}


def require(marker):
    """Skip on a user's machine, and fail where every test must run."""
    present, reason = NEEDS[marker]
    if not present():
        (pytest.fail if os.environ.get("GENEQUORUM_TEST_ALL") else pytest.skip)(reason)


def pytest_runtest_setup(item):
    for marker in item.iter_markers():
        if marker.name in NEEDS:
            require(marker.name)


@pytest.fixture(scope="session")
def shared():
    require("needs_shared")
    return SHARED / "data"
