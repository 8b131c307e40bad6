# What each job may use, and which jobs go first.

from math import ceil

from genequorum.workflow.machine import usable_cores, usable_memory_mb

# Megabytes and minutes at least; then copies of the matrix, and minutes for each GB of it.
NEEDS = {
    "read": (700, 10, 12, 30),
    "light": (700, 10, 0, 0),
    "matrix": (800, 10, 6, 30),
    "search": (500, 10, 0.2, 10),
    "genome": (1000, 10, 12, 10),
    "evaluate": (900, 60, 14, 240),
    "enrich": (1200, 15, 6, 30),
    "libraries": (1200, 15, 0, 0),
}
SLACK = 10  # times a job's expected work, for slower nodes
AFTER_SEARCHES = 1e9  # finishing one comparison overlaps with the searches of the next


def need(kind, wildcards):
    if kind == "search" and recipe_of(wildcards).search.space == "genome":
        kind = "genome"
    megabytes, minutes, copies, per_gb = NEEDS[kind]
    size = Path(MATRIX).stat().st_size / 1e6 if Path(MATRIX).exists() else 100
    size = source_mb() if kind == "read" else size
    job = packing(wildcards).searches.get(wildcards.job) if wildcards.get("job") else None
    work = SLACK * job.seconds / 60 if job else 0
    return megabytes + copies * size, minutes + per_gb * size / 1000 + work


def needs(kind):
    """Both grow with each retry."""
    return {
        "mem_mb": lambda wildcards, attempt: int(need(kind, wildcards)[0] * attempt),
        "runtime": lambda wildcards, attempt: int(need(kind, wildcards)[1] * attempt**2),
    }


def asked():
    """`snakemake --report` needs no --cores."""
    return workflow.resource_settings.cores or 1


def share(kind):
    """Snakemake takes --cores 32 literally on a laptop, so a job books its share of the machine."""

    def threads(wildcards):
        if not workflow.local_exec:
            return 1
        by_memory = ceil(asked() * need(kind, wildcards)[0] / usable_memory_mb())
        return max(1, round(asked() / usable_cores()), by_memory)

    return threads


def cores(wildcards):
    if workflow.local_exec:
        return min(asked(), usable_cores())
    return workflow.resource_settings.nodes or 1
