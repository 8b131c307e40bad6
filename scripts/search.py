from harness import job

import numpy as np

from genequorum.artifacts import read_json
from genequorum.outcomes import load_comparison
from genequorum.search.selection import Task, run_tasks, save_selections
from genequorum.study.recipe import Search

with job(snakemake):
    files, params = snakemake.input, snakemake.params
    selections = run_tasks(
        np.load(files.matrix, mmap_mode="r"),
        load_comparison(files.comparison),
        read_json(files.pools),
        Search(**params.work["search"]),
        params.recipe["impute"],
        params.seed,
        map(Task._make, params.work["tasks"]),
    )
    save_selections(snakemake.output[0], selections)
