# What the rules share: paths, the plan, and each job's settings.

from functools import cache

from snakemake.exceptions import IncompleteCheckpointException

from genequorum.artifacts import read_json
from genequorum.seeds import derive_seed
from genequorum.study.recipe import Choosing, Scoring
from genequorum.workflow.costs import Shape
from genequorum.workflow.fingerprint import code_fingerprint
from genequorum.workflow.folder import PLAN
from genequorum.workflow.packing import Packing

UNIT = "work/recipes/{recipe}/{comparison}"
LOG = "work/logs/{recipe}/{comparison}"
TIME = "work/times/{recipe}/{comparison}"
MATRIX = "work/normalised/matrix.npy"
GENES = "work/normalised/genes.parquet"
SAMPLES = "work/normalised/grouped.parquet"
COMPARISON = f"{UNIT}/comparison.npz"
PYTHON = "../envs/python.yaml"


wildcard_constraints:
    recipe="[^/]+",
    comparison="[^/]+",
    external="[^/.]+",
    part=r"\d+",


def code(script):
    return code_fingerprint(workflow_root() / "scripts" / f"{script}.py")


def dump(settings, *names):
    return settings.model_dump(mode="json", include=set(names) or None)


def given(value):
    """Snakemake would read braces in a plain parameter as wildcards, but not in a function's."""
    return lambda wildcards: value


@cache
def read_plan(stamp):
    if stamp:
        return read_json(PLAN)
    # A dry run reads no data, so it shows the comparisons that the study file implies.
    from genequorum.classes.comparisons import plan_comparisons

    declared = list(QUESTION.classes or [])
    wanted = STUDY.comparisons if declared else "all"
    pairs = plan_comparisons(declared or ["A", "B"], wanted, kind=QUESTION.kind)
    return {"positive": None, "comparisons": pairs, "shapes": {}}


def plan():
    return read_plan(Path(PLAN).exists() and Path(PLAN).stat().st_mtime_ns)


def units():
    """Each recipe and comparison. They are known once the checkpoint has seen the cohort."""
    try:
        checkpoints.plan.get()
    except IncompleteCheckpointException:
        drawing = FLAGS & {"--rulegraph", "--filegraph", "--dag"}
        implied = QUESTION.classes or not QUESTION.label
        if not (drawing or (workflow.output_settings.dryrun and implied)):
            raise
    names = plan()["comparisons"]
    return [{"recipe": recipe, "comparison": name} for recipe in STUDY.recipes for name in names]


def each_unit(pattern, held_out=False):
    return lambda wildcards: [
        pattern.format(**unit) for unit in units() if recipe_of(unit).folds.held_out or not held_out
    ]


def classes_of(wildcards):
    return plan()["comparisons"][wildcards["comparison"]]


@cache
def resolve(recipe, classes):
    return STUDY.recipe(recipe, classes)


def recipe_of(wildcards):
    return resolve(wildcards["recipe"], tuple(classes_of(wildcards)))


def settings(*names):
    """Only these parts of the recipe, so that a change to the others reruns nothing here."""
    return lambda wildcards: dump(recipe_of(wildcards), *names)


def positive_if_used(wildcards):
    recipe = recipe_of(wildcards)
    return plan()["positive"] if recipe.operating_point or recipe.baselines.signatures else None


def seed_of(wildcards):
    return derive_seed(STUDY.seed, wildcards["comparison"])


@cache
def pack(recipe, classes, class_sizes, *shape):
    return Packing.of(resolve(recipe, classes), Shape(class_sizes, *shape))


def packing(wildcards):
    classes = tuple(classes_of(wildcards))
    folds = recipe_of(wildcards).folds
    typical = ([150] * len(classes), 18_000, folds.count, folds.repeats)
    shapes = plan()["shapes"].get(wildcards["recipe"], {})
    class_sizes, *shape = shapes.get(wildcards["comparison"], typical)
    return pack(wildcards["recipe"], classes, tuple(class_sizes), *shape)


def searches(wildcards):
    return [f"{UNIT}/searches/{job}.npz".format(**wildcards) for job in packing(wildcards).searches]


def search_work(wildcards):
    """This job's searches, and the settings of their selectors and classifiers alone."""
    job, own = packing(wildcards).searches.get(wildcards.job), dump(recipe_of(wildcards).search)
    tasks = sorted(map(list, job.tasks if job else []))
    own["selectors"] = {task[0]: own["selectors"][task[0]] for task in tasks}
    own["fitness"] = {task[1]: own["fitness"][task[1]] for task in tasks}
    return {"tasks": tasks, "search": own}


def each_part(suffix):
    return lambda wildcards: [
        f"{UNIT}/evaluations/{part}.{suffix}".format(**wildcards)
        for part in range(len(packing(wildcards).estimates))
    ]


def pipeline_permutations(wildcards):
    recipe = recipe_of(wildcards)
    numbers = range(recipe.verdict.pipeline_permutations * recipe.folds.held_out)
    return [f"{UNIT}/permutations/{number}.json".format(**wildcards) for number in numbers]
