"""Time one whole run on two cores, with the default recipe.

python benchmarks/runs.py SIZE FOLDER [--data DATA] [--against CHECKOUT]

SIZE is tiny, small, luad (seven comparisons), tall (ten times LUAD's samples) or wide (ten times
its features). CHECKOUT is a clone at another commit, which is timed first on the same study.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from cohorts import luad_source
from ruamel.yaml import YAML

from genequorum.layout import workflow_root
from genequorum.simulate import simulate_cohort

# Patients and genes of the simulated cohorts. There are 1.4 samples to a patient.
SIZES = {"tiny": (24, 500), "small": (100, 20_000), "tall": (4286, 20_000), "wide": (417, 200_000)}
BIN = Path(sys.executable).parent


def write_study(size: str, folder: Path, data: Path) -> Path:
    folder.mkdir(parents=True)
    source = {"expression": "counts.tsv", "samples": "samples.tsv"}
    if size == "luad":
        source = luad_source(data).model_dump(mode="json", exclude_unset=True)
    else:
        cohort = simulate_cohort(*SIZES[size], effect=0.3)  # weak, so that classes overlap
        options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none")
        pyarrow.csv.write_csv(pa.table(cohort.counts.reset_index()), folder / "counts.tsv", options)
        cohort.samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    # The small study is 100 samples of two classes.
    cohort_settings = {"label": "group"} | (
        {"classes": ["Early", "Late"]} if size == "small" else {}
    )
    study = {"source": source, "cohort": cohort_settings}
    study |= {} if size == "luad" else {"comparisons": "all"}
    YAML().dump(study, folder / "study.yaml")
    return folder / "study.yaml"


def measure(*command: object, **environment: str) -> dict[str, float]:
    """Seconds by the clock and of CPU, and the memory of the largest process."""
    started, options = (
        time.perf_counter(),
        {"cwd": workflow_root(), "env": os.environ | environment},
    )
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        assert not status, log.read()
    return {"seconds": seconds, "CPU": used.ru_utime + used.ru_stime, "GB": used.ru_maxrss / 1e6}


def job_times(results: Path) -> pd.DataFrame:
    """Each job's rule, comparison and seconds, as Snakemake recorded them."""
    folder = results / "work" / "times"
    rows = [
        (path.name.split(".")[0], path.stem, str(path.parent.relative_to(folder)), times["s"][0])
        for path in sorted(folder.rglob("*.tsv"))
        for times in [pd.read_csv(path, sep="\t")]
    ]
    return pd.DataFrame(rows, columns=["rule", "job", "unit", "seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=[*SIZES, "luad"])
    for name in ("folder", "--data", "--against"):
        parser.add_argument(name, type=lambda own: Path(own).absolute())
    given = parser.parse_args()
    # In a process of its own, or its memory would count as that of every process started from here.
    with ProcessPoolExecutor(1) as pool:
        study = pool.submit(write_study, given.size, given.folder, given.data).result()
    run, figures = (sys.executable, "-m", "genequorum", "run", study, "--cores", 2), {}
    if given.against:
        other = {"PYTHONPATH": str(given.against / "src")}
        figures["other"] = measure(*run, "--out", given.folder / "other", **other)
    figures["this"] = measure(*run)
    figures["nothing to do"] = measure(*run)
    print(pd.DataFrame(figures).T.rename_axis(given.size).to_markdown(floatfmt=".1f"))
    print(job_times(given.folder / "results").groupby("rule")["seconds"].sum().round(1).to_string())


if __name__ == "__main__":
    main()
