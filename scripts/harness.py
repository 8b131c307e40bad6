"""Imported first by each script: finds the package, and logs failures."""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# On Ctrl-C a job just ends. Its files are whole or absent, and a traceback would say nothing.
signal.signal(signal.SIGINT, signal.SIG_DFL)
# Imports make many objects that live to the end. Sweeping them is a third of a short job.
gc.set_threshold(200_000)
# A job may book several cores to hold memory, but it works on one.
os.environ |= {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
# A conda environment has the libraries but not the package: that is in a checkout's src/.
sys.path.append(str(Path(__file__).resolve().parents[1] / "src"))

from genequorum.errors import DISK_FULL, NO_ROOM, InputError, print_any_text
from genequorum.workflow.kernel_cache import use_own_kernel_cache

use_own_kernel_cache()
print_any_text()


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Send warnings, and the cause of a failure, to the job's log, which Snakemake then shows."""
    logging.basicConfig(filename=snakemake.log[0], filemode="w", encoding="utf-8", force=True)
    logging.captureWarnings(True)
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            # The log is on the full disk too.
            sys.exit(DISK_FULL)
        cause = f"Error: {error}\n" if isinstance(error, InputError) else traceback.format_exc()
        with Path(snakemake.log[0]).open("a", encoding="utf-8") as log:
            log.write(cause)
        sys.exit(1)
    gc.freeze()  # nor are they swept on the way out
