"""R, embedded through rpy2. Data goes in as arguments, never as pasted code."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from genequorum.errors import InputError

LIBRARY_PATH = "LD_LIBRARY_PATH"
PROBE = "cat(format(getRversion()), setdiff(commandArgs(TRUE), .packages(all.available = TRUE)))"
RPY2 = "rpy2-rinterface"
NEEDS_NEW_R = (3, 6, 6)
"""From this release on, rpy2 calls functions that came with R 4.5."""


def _numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", release)))


def rpy2_for(r_release: str) -> str:
    """The requirement that fits an R, or the absence of one."""
    if _numbers(r_release) >= (4, 6):
        return f"{RPY2}>=3.6.7"
    return f"{RPY2}>=3.6" if _numbers(r_release) >= (4, 5) else f"{RPY2}>=3.6,<3.6.6"


def probe_r(packages: Sequence[str]) -> tuple[str, list[str]]:
    """R's release, which is blank without R, and the packages that it lacks."""
    home = os.environ.get("R_HOME")
    if not (rscript := shutil.which("Rscript", path=Path(home, "bin") if home else None)):
        return "", list(packages)
    command = [rscript, "--default-packages=NULL", "-e", PROBE, *packages]
    probe = subprocess.run(command, capture_output=True, text=True, check=False)
    if probe.returncode or not probe.stdout.strip():
        raise InputError(f"R does not start ({rscript}): {probe.stderr.strip()}")
    # A site's profile may print lines of its own first.
    release, *missing = probe.stdout.strip().splitlines()[-1].split()
    return release, [name for name in packages if name in missing]


def require_rpy2(r_release: str) -> None:
    try:
        installed = version(RPY2)
    except PackageNotFoundError:
        # Before 3.6, rpy2 was one distribution.
        if find_spec("rpy2"):
            return
        problem = "which is not installed"
    else:
        if _numbers(installed) < NEEDS_NEW_R or _numbers(r_release) >= (4, 5):
            return
        problem = f"whose release {installed} is too new for R {r_release}"
    raise InputError(
        f"This study needs R through rpy2, {problem}. Install the one for your R with:\n"
        f"    {sys.executable} -m pip install '{rpy2_for(r_release)}'"
    )


def require_r(packages: Sequence[str]) -> None:
    """Stop with the install command unless R has these Bioconductor packages."""
    release, missing = probe_r(packages)
    lacking = "R"
    if release and not missing:
        require_rpy2(release)
        return
    if release:
        lacking = "The R package " + " and ".join(missing)
    debian = " ".join(f"r-bioc-{name.lower()}" for name in missing)
    quoted = ", ".join(f'"{name}"' for name in missing)
    raise InputError(
        f"{lacking} is not installed, and this study needs it. On Debian or Ubuntu:\n"
        f"    sudo apt-get install r-base-core {debian}\n"
        f'Elsewhere, in R: install.packages("BiocManager"); BiocManager::install(c({quoted}))\n'
        "R is optional: the default engine (`builtin`) and GDC client do without it."
    )


@cache
def start_r(*packages: str) -> ModuleType:
    """Start R, which must have `packages`, and return `rpy2.rinterface`."""
    require_r(packages)
    # ABI mode loads whichever R is installed. rpy2 reads this on import.
    os.environ["RPY2_CFFI_MODE"] = "ABI"
    library_path = os.environ.get(LIBRARY_PATH, "")
    from rpy2 import rinterface

    rinterface.initr()
    # With R's library folders left on the path, a child Python would load the system's libpython.
    os.environ[LIBRARY_PATH] = library_path
    return rinterface


if __name__ == "__main__":
    # A broken R stops only the studies that need it, and not the install.
    try:
        print(rpy2_for(probe_r([])[0]))
    except InputError:
        print(rpy2_for(""))
