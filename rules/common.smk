"""What the rules share: the plan, each job's settings, and resources."""

from functools import cache
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from genequorum.artifacts import read_json
from genequorum.launch.checks import check_r
from genequorum.launch.fingerprint import code_fingerprint, file_fingerprint
from genequorum.launch.folder import claim, closing_words
from genequorum.launch.machine import usable_cores, usable_memory_mb
from genequorum.search.chunks import plan_chunks
from genequorum.seeds import derive_seed
from genequorum.source.paths import local_files

UNIT = "work/recipes/{recipe}/{comparison}"
LOG = "work/logs/{recipe}/{comparison}"
TIME = "work/times/{recipe}/{comparison}"
MATRIX = "work/normalised/matrix.npy"
GENES = "work/normalised/genes.parquet"
SAMPLES = "work/cohort/samples.parquet"
PLAN = "work/plan.json"
PYTHON = "../envs/python.yaml"
COHORT_FILES = (
    "values.npy",
    "genes.parquet",
    "samples.parquet",
    "columns.parquet",
    "dropped.parquet",
    "cohort.json",
)


wildcard_constraints:
    recipe="[^/]+",
    comparison="[^/]+",
    outside="[^/.]+",
    estimate="held_out|apparent",
    chunk=r"\d+",


def start_run():
    try:
        claim(Path.cwd())
        check_r(STUDY)
    except InputError as error:
        sys.exit(f"Error: {error}")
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


@cache
def code(script):
    return code_fingerprint(workflow_root() / "scripts" / f"{script}.py")


def dump(settings, *names):
    return settings.model_dump(mode="json", include=set(names) or None)


@cache
def read_plan(stamp):
    return read_json(PLAN)


@cache
def declared_plan():
    """A dry run reads no data, so it shows the comparisons that the study file implies."""
    from genequorum.splits.comparisons import plan_comparisons

    classes = list(STUDY.cohort.classes)
    comparisons = plan_comparisons(classes, STUDY.comparisons)
    return {"classes": classes, "positive": None, "comparisons": comparisons}


def plan():
    if Path(PLAN).exists():
        return read_plan(file_fingerprint([Path(PLAN)]))
    return declared_plan()


def units():
    """Each recipe and comparison. They are known once the checkpoint has seen the cohort."""
    try:
        checkpoints.plan.get()
    except IncompleteCheckpointException:
        if not (workflow.output_settings.dryrun and STUDY.cohort.classes):
            raise
    return [
        {"recipe": recipe, "comparison": comparison}
        for recipe in STUDY.recipes
        for comparison in plan()["comparisons"]
    ]


def classes_of(wildcards):
    return plan()["comparisons"][wildcards["comparison"]]


@cache
def resolve(recipe, classes):
    return STUDY.recipes[recipe].for_classes(classes)


def recipe_of(wildcards):
    return resolve(wildcards["recipe"], tuple(classes_of(wildcards)))


def settings(*names):
    """Only these parts of the recipe, so that a change to the others reruns nothing here."""
    return lambda wildcards: dump(recipe_of(wildcards), *names)


def seed_of(wildcards):
    return derive_seed(STUDY.seed, wildcards["comparison"])


def estimates_of(wildcards):
    return ["apparent", "held_out"] if recipe_of(wildcards).folds.held_out else ["apparent"]


def each_unit(pattern, held_out=False):
    return lambda wildcards: [
        pattern.format(**unit)
        for unit in units()
        if recipe_of(unit).folds.held_out or not held_out
    ]


def each_estimate(name):
    return lambda wildcards: [
        f"{UNIT}/{estimate}/{name}".format(**wildcards) for estimate in estimates_of(wildcards)
    ]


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
