"""Replay a finished run's job times on more cores: python benchmarks/many_cores.py RESULTS..."""

import heapq
import sys
from pathlib import Path

import pandas as pd
from runs import job_times

# What each rule waits for: in its own comparison, or in all of them if it belongs to none.
WAITS_FOR = {
    "normalise": ["cohort"],
    "find_groups": ["normalise"],
    "plan": ["find_groups"],
    "describe_cohort": ["normalise"],
    "splits": ["plan"],
    "screen": ["splits"],
    "permutation_test": ["splits"],
    "search": ["screen"],
    "consensus": ["search"],
    "evaluate": ["consensus"],
    "baselines": ["evaluate"],
    "summarise": ["baselines"],
    "gather": ["summarise", "permutation_test"],
    "enrich": ["gather"],
    "freeze": ["gather"],
    "figures": ["gather"],
    "export": ["enrich", "gather", "describe_cohort"],
    "report": ["enrich", "freeze", "figures", "describe_cohort"],
}


def makespan(jobs: pd.DataFrame, cores: int) -> float:
    """Like Snakemake's greedy scheduler: a free core takes any ready job, whatever its length."""
    waiting = {}
    for job in jobs.itertuples():
        related = (jobs["unit"] == job.unit) | (jobs["unit"] == ".") | (job.unit == ".")
        if job.rule == "baselines":
            related &= jobs["job"] == job.job.replace("baselines", "evaluate")
        waiting[job.Index] = set(
            jobs.index[related & jobs["rule"].isin(WAITS_FOR.get(job.rule, []))]
        )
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
    jobs = pd.concat(job_times(Path(results)) for results in sys.argv[1:])
    jobs = jobs.drop_duplicates(["unit", "job"], ignore_index=True)
    parts = {"all jobs": jobs, "searches": jobs[jobs["rule"] == "search"]}
    rows = [
        {"jobs": name, "cores": cores} | efficiency(own, cores)
        for name, own in parts.items()
        for cores in (2, 32, 256)
    ]
    print(pd.DataFrame(rows).to_markdown(index=False, floatfmt=".2f"), end="\n\n")
    print(jobs.nlargest(8, "seconds").to_markdown(index=False, floatfmt=".1f"))
