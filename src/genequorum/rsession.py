"""R, embedded through rpy2. Data goes in as arguments, never as pasted code."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from genequorum.errors import InputError

LIBRARY_PATH = "LD_LIBRARY_PATH"
LIST_MISSING = "cat(setdiff(commandArgs(TRUE), .packages(all.available = TRUE)))"


def require_r(packages: Sequence[str]) -> None:
    """Stop with the install command unless R has these Bioconductor packages."""
    home = os.environ.get("R_HOME")
    rscript = shutil.which("Rscript", path=Path(home, "bin") if home else None)
    missing, lacking = list(packages), "R"
    if rscript:
        command = [rscript, "--default-packages=NULL", "-e", LIST_MISSING, *packages]
        probe = subprocess.run(command, capture_output=True, text=True, check=False)
        if probe.returncode:
            raise InputError(f"R does not start ({rscript}): {probe.stderr.strip()}")
        missing = [name for name in packages if name in probe.stdout.split()]
        if not missing and not find_spec("rpy2"):
            raise InputError(
                "This study needs R through rpy2, which is not installed. Install it with:\n"
                f"    {sys.executable} -m pip install 'rpy2-rinterface<3.6.6'"
            )
        if not missing:
            return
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
