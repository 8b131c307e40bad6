"""Time the reading of simulated Salmon folders, and measure its peak memory.

python benchmarks/salmon_folders.py 50 100 200 1000

Each count of folders is read in a new process: once summed to genes, and once as transcripts.
The folders are hard links to eight distinct files, so the disk itself is not what is timed.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from genequorum.cohort.read import read_cohort
from genequorum.study.data import CohortSettings, Source
from genequorum.study.remote import Services

TRANSCRIPTS, GENES, DISTINCT = 200_000, 60_000, 8


def write_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    ids = [f"ENST{number:011}.1" for number in range(TRANSCRIPTS)]
    genes = [f"ENSG{number:011}.1" for number in rng.integers(0, GENES, TRANSCRIPTS)]
    pd.Series(genes, ids).to_csv(folder / "tx2gene.tsv", sep="\t", header=False)
    means, lengths = rng.lognormal(2, 2.5, TRANSCRIPTS), rng.integers(300, 9000, TRANSCRIPTS)
    for number in range(DISTINCT):
        reads = rng.gamma(5, means / 5) * (rng.random(TRANSCRIPTS) > 0.3)
        columns = {"Name": ids, "Length": lengths, "EffectiveLength": lengths - 171.125}
        columns |= {"TPM": (1e6 * reads / reads.sum()).round(6), "NumReads": reads.round(3)}
        pd.DataFrame(columns).to_csv(folder / f"{number}.sf", sep="\t", index=False)


def link_folders(folder: Path, count: int) -> None:
    names = [f"S{number:04}" for number in range(count)]
    for number, name in enumerate(names):
        (own := folder / str(count) / name).mkdir(parents=True)
        (own / "quant.sf").hardlink_to(folder / f"{number % DISTINCT}.sf")
    groups = pd.Series(np.resize(["case", "control"], count), names, name="group")
    groups.to_csv(folder / f"{count}.csv", index_label="sample")


def measure(folder: Path, count: str, rows: str) -> None:
    """Print the figures of one read, after checking its last sample against pandas."""
    table = folder / "tx2gene.tsv" if rows == "genes" else None
    source = Source(expression=folder / count, samples=folder / f"{count}.csv", transcripts=table)
    clock, cpu = time.perf_counter(), time.process_time()
    cohort = read_cohort(source, CohortSettings(label="group"), Services())
    figures = {"seconds": time.perf_counter() - clock, "CPU seconds": time.process_time() - cpu}
    unit = 1 if sys.platform == "darwin" else 1024
    figures["peak GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    last = folder / count / cohort.samples.index[-1] / "quant.sf"
    expected = pd.read_csv(last, sep="\t", index_col=0)["NumReads"]
    if table:
        expected = expected.groupby(pd.read_csv(table, sep="\t", header=None, index_col=0)[1]).sum()
    np.testing.assert_allclose(cohort.values[:, -1], expected[cohort.genes.index])
    print(json.dumps({"folders": int(count), "rows": rows, **figures}))


def main(counts: list[str]) -> None:
    figures = []
    with TemporaryDirectory() as folder:
        write_files(Path(folder))
        for count in counts:
            link_folders(Path(folder), int(count))
            for rows in ("genes", "transcripts"):
                command = [sys.executable, __file__, "measure", folder, count, rows]
                figures.append(json.loads(subprocess.check_output(command)))
    print(pd.DataFrame(figures).round(2).to_string(index=False))


if __name__ == "__main__":
    if sys.argv[1] == "measure":
        measure(Path(sys.argv[2]), *sys.argv[3:])
    else:
        main(sys.argv[1:])
