"""The package's own structure: import order, fingerprints and the packing of jobs."""

import ast
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import ROOT

from genequorum.layout import PACKAGE
from genequorum.search.selection import tasks_of
from genequorum.study.recipe import Recipe
from genequorum.workflow.costs import Shape
from genequorum.workflow.fingerprint import files_reached, read_module
from genequorum.workflow.packing import Packing

STAGES = [
    *("study", "source", "cohort", "normalise", "splits", "search", "consensus", "model"),
    *("classes", "scored", "outcomes", "evaluate", "inference", "enrich", "results", "report"),
    *("protocols", "workflow", "estimators", "cli", "__main__", "__init__"),
]
MODULES = sorted(PACKAGE.rglob("*.py"))
SCRIPTS = sorted((ROOT / "scripts").glob("*.py"))


def imported(path):
    """Every dotted name that a file imports, as Python's own parser sees it."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def place(name):
    """Small modules that any stage may use come first."""
    return STAGES.index(name) if name in STAGES else -1


def test_stages_import_leftwards_and_only_the_command_line_knows_snakemake():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= {*STAGES}
    for path in MODULES:
        stage = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in imported(path):
            assert stage == "cli" or not name[0].startswith("snakemake"), path
            if name[0] == "genequorum":
                assert place(name[1]) <= place(stage), f"{path} imports {'.'.join(name)}"


def test_a_fingerprint_follows_every_import():
    for path in [*MODULES, *SCRIPTS]:
        for name in (name[1:] for name in imported(path) if name[0] == "genequorum"):
            files = {PACKAGE.joinpath(*own).with_suffix(".py") for own in (name, name[:-1]) if own}
            assert {file for file in files if file.exists()} <= {*read_module(path)[1]}, path


def test_every_module_that_shapes_a_result_is_in_some_jobs_fingerprint():
    covered = set().union(*map(files_reached, SCRIPTS))
    left = [path.relative_to(PACKAGE) for path in MODULES if path not in covered]
    # These run before the jobs, or without them.
    apart = {"__init__.py", "__main__.py", "estimators.py", "simulate.py", "reference.py"}
    apart |= {"loading.py", "checks.py", "fingerprint.py", "machine.py"}
    assert [path for path in left if path.name not in apart and path.parts[0] != "cli"] == []
    assert {*(PACKAGE / "report" / "templates").iterdir()} <= covered


@given(
    st.lists(st.integers(3, 2000), min_size=2, max_size=4),
    st.sampled_from(["panel", "genome"]),
    st.integers(1, 3),
)
def test_each_search_is_in_exactly_one_job(class_sizes, space, rounds):
    recipe = Recipe(search={"space": space, "rounds": rounds}, folds={"repeats": 1})
    packing = Packing.of(recipe, Shape(class_sizes, 5000, 3, 1))
    packed = Counter(task for job in packing.searches.values() for task in job.tasks)
    assert packed == Counter(task for split in range(4) for task in tasks_of(recipe.search, split))
    assert all(job.tasks for job in packing.searches.values())


@pytest.mark.parametrize(("patients", "own"), [(15, set()), (300, {"ga+dt", "ga+svm"})])
def test_cheap_cells_share_a_job_and_costly_ones_have_their_own(patients, own):
    recipe = Recipe(search={"selectors": ["ga"]})
    jobs = Packing.of(recipe, Shape([patients] * 3, 20_000, 5, 3)).searches
    assert {name.partition(".")[0] for name in jobs} == {"shared", *own}
