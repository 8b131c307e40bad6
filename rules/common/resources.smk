# What a run and each of its jobs may use.

from genequorum.launch.checks import check_r
from genequorum.launch.folder import claim, closing_words, guard_report, remove_scratch
from genequorum.launch.machine import usable_cores, usable_memory_mb

if any(word.partition("=")[0] == "--report" for word in sys.argv):
    guard_report(Path.cwd())


def start_run():
    try:
        claim(Path.cwd())
        check_r(STUDY)
    except InputError as error:
        sys.exit(f"Error: {error}")
    remove_scratch(Path.cwd())
    if workflow.local_exec:
        # Snakemake takes --cores 32 literally on a laptop.
        workflow.scheduler.resources["_cores"] = cores()
        if "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", usable_memory_mb())
            workflow.scheduler.global_resources["mem_mb"] = usable_memory_mb()


def cores():
    if workflow.local_exec:
        return min(workflow.resource_settings.cores or 1, usable_cores())
    return workflow.resource_settings.nodes or 1


def matrix_mb():
    """Before the matrix exists, the size of a large cohort's."""
    return Path(MATRIX).stat().st_size / 1e6 if Path(MATRIX).exists() else 100


def memory(base, copies, size=matrix_mb):
    """Megabytes for so many copies of the matrix, raised on each retry."""

    def megabytes(wildcards, attempt):
        wanted = int((base + copies * size()) * attempt)
        return min(wanted, usable_memory_mb()) if workflow.local_exec else wanted

    return megabytes


def minutes(base, per_gb, size=matrix_mb):
    return lambda wildcards, attempt: int((base + per_gb * size() / 1000) * attempt**2)
