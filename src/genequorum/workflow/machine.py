"""What this machine can give to a local run."""

import os
from functools import cache

import psutil


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if psutil.LINUX else os.cpu_count() or 1


@cache
def usable_memory_mb() -> int:
    return int(0.8 * psutil.virtual_memory().total / 1e6)
