"""The releases that made a result."""

import platform
from importlib.metadata import version

LIBRARIES = (
    "genequorum",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "pandas",
    "gseapy",
)


def versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"Python": platform.python_version()}
