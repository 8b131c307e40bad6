"""Replay a finished run's job times on more cores: python benchmarks/many_cores.py STUDY_FILE..."""

import heapq
import sys

import pandas as pd
from runs import job_times

from genequorum.artifacts import read_json
from genequorum.study.loading import load_study
from genequorum.study.schema import Study
from genequorum.workflow.costs import Shape
from genequorum.workflow.folder import PLAN
from genequorum.workflow.packing import Packing

# What each rule waits for: in its own comparison, or in all of them if it belongs to none.
WAITS_FOR = {
    "normalise": ["cohort"],
    "plan": ["normalise"],
    "describe_cohort": ["normalise"],
    "screen": ["plan"],
    "permutation_test": ["screen"],
    "search": ["screen"],
    "consensus": ["search"],
    "evaluate": ["consensus"],
    "summarise": ["evaluate"],  # and for every permutation test of its recipe
    "enrich": ["summarise"],
    "draw": ["summarise"],
    "gather_pathways": ["enrich"],
    "gather": ["summarise", "describe_cohort"],
    "workbook": ["gather", "gather_pathways"],
    "report": ["gather", "gather_pathways", "draw"],
}
PRIORITIES = {
    "describe_cohort": 0,
    "permutation_test": 5e8,
    "enrich": 2e9,
    "draw": 2e9,
}  # as the rules give


def prioritised(jobs: pd.DataFrame, study: Study) -> pd.DataFrame:
    plan = read_json(study.out / PLAN)
    packings = {
        f"{recipe}/{name}": Packing.of(
            study.recipe(recipe, plan["comparisons"][name]), Shape(*shape)
        )
        for recipe, shapes in plan["shapes"].items()
        for name, shape in shapes.items()
    }
    priorities = [
        packings[job.unit].priority(job.job.partition(".")[2])
        if job.rule == "search"
        else PRIORITIES.get(job.rule, 1e9)
        for job in jobs.itertuples()
    ]
    return jobs.assign(priority=priorities).sort_values("priority", ascending=False)


def makespan(jobs: pd.DataFrame, cores: int) -> float:
    """Like Snakemake's greedy scheduler: a free core takes the ready job of highest priority."""
    waiting, recipes = {}, jobs["unit"].str.partition("/")[0]
    for job in jobs.itertuples():
        related = (jobs["unit"] == job.unit) | (jobs["unit"] == ".") | (job.unit == ".")
        needed = related & jobs["rule"].isin(WAITS_FOR.get(job.rule, []))
        if job.rule == "summarise":
            needed |= (recipes == recipes[job.Index]) & (jobs["rule"] == "permutation_test")
        waiting[job.Index] = set(jobs.index[needed])
    now, running = 0.0, []
    while waiting or running:
        for job in [job for job, needs in waiting.items() if not needs][: cores - len(running)]:
            del waiting[job]
            heapq.heappush(running, (now + jobs["seconds"][job], job))
        now, done = heapq.heappop(running)
        for needs in waiting.values():
            needs.discard(done)
    return now


def efficiency(jobs: pd.DataFrame, cores: int) -> dict:
    span = makespan(jobs, cores)
    return {"seconds": span, "efficiency": jobs["seconds"].sum() / span / cores}


if __name__ == "__main__":
    study = load_study(sys.argv[1:])
    jobs = prioritised(job_times(study.out), study)
    jobs = jobs[jobs["rule"] != "download"]
    parts = {"all jobs": jobs, "searches": jobs[jobs["rule"] == "search"]}
    rows = [
        {"jobs": name, "cores": cores} | efficiency(own, cores)
        for name, own in parts.items()
        for cores in (2, 32, 256)
    ]
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".2f"), end="\n\n")
    print(jobs.nlargest(8, "seconds").to_markdown(index=False, floatfmt=".1f"))
