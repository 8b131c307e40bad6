"""Time one whole run, by rule: python benchmarks/runs.py SIZE FOLDER [DATA_FOLDER]

SIZE is tiny, small, luad, tall (ten times LUAD's samples) or wide (ten times its features).
Each runs the default recipe on all classes together, on two cores.
"""

import resource
import subprocess
import sys
import time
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
    study = {"source": source, "cohort": cohort_settings, "comparisons": "all"}
    YAML().dump(study, folder / "study.yaml")
    return folder / "study.yaml"


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True, cwd=workflow_root())
    return time.perf_counter() - started


def job_times(results: Path) -> pd.DataFrame:
    """Each job's rule, comparison and seconds, as Snakemake recorded them."""
    folder = results / "work" / "times"
    rows = [
        (path.name.split(".")[0], path.stem, str(path.parent.relative_to(folder)), times["s"][0])
        for path in sorted(folder.rglob("*.tsv"))
        for times in [pd.read_csv(path, sep="\t")]
    ]
    return pd.DataFrame(rows, columns=["rule", "job", "unit", "seconds"])


if __name__ == "__main__":
    size, folder = sys.argv[1], Path(sys.argv[2]).absolute()
    study = write_study(size, folder, Path(*sys.argv[3:]).absolute())
    figures = {"whole run": seconds(BIN / "genequorum", "run", study, "--cores", 2)}
    figures["largest job, GB"] = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    figures["nothing to do, CLI"] = seconds(BIN / "genequorum", "run", study)
    figures["nothing to do, snakemake"] = seconds(BIN / "snakemake", "-c2", "--configfile", study)
    by_rule = job_times(folder / "results").groupby("rule")["seconds"].sum()
    print(pd.concat([pd.Series(figures), by_rule]).to_markdown(headers=["", size], floatfmt=".1f"))
