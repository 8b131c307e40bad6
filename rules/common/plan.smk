# What the rules share: paths, the plan, and each job's settings.

from functools import cache
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from genequorum.artifacts import read_json
from genequorum.launch.fingerprint import code_fingerprint, file_fingerprint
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


def parts_of(wildcards):
    """How many jobs share the folds of each estimate."""
    estimates = ["apparent", "held_out"] if recipe_of(wildcards).folds.held_out else ["apparent"]
    planned = plan().get("parts", {}).get("{recipe}/{comparison}".format(**wildcards), {})
    return {estimate: planned.get(estimate, 1) for estimate in estimates}


def each_unit(pattern, held_out=False):
    return lambda wildcards: [
        pattern.format(**unit) for unit in units() if recipe_of(unit).folds.held_out or not held_out
    ]


def each_estimate(name):
    return lambda wildcards: [
        f"{UNIT}/{estimate}/{part}/{name}".format(**wildcards)
        for estimate, parts in parts_of(wildcards).items()
        for part in range(parts)
    ]
