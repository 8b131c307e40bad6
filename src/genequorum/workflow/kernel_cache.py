"""Where a job keeps Numba's compiled code."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

PROCESSORS = Path("/proc/cpuinfo")
TRAITS = ("model name", "flags", "CPU part", "Features")


def use_own_kernel_cache() -> None:
    """Give each kind of processor a folder. Call this before Numba is imported.

    Numba numbers its cache files without a lock, so two kinds of node that compile at the same
    moment on a shared disk could each load the other's instructions.
    """
    lines = PROCESSORS.read_text().partition("\n\n")[0].splitlines() if PROCESSORS.exists() else []
    kind = hashlib.sha256(str([line for line in lines if line.startswith(TRAITS)]).encode())
    base = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("genequorum") / "kernels"
    os.environ["NUMBA_CACHE_DIR"] = str(Path(base, kind.hexdigest()[:12]))
