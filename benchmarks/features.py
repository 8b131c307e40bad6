"""Seconds of each feature through each interface, on a simulated cohort and a ten times larger.

python benchmarks/features.py [studies] [readers] [models]
"""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from runs import BIN, measure
from searches import rounded
from written import WRITERS

from genequorum import PanelClassifier, PanelRegressor, PanelSurvival, load_model
from genequorum.simulate import CLASSES, Simulation, simulate_cohort
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

PATIENTS, GENES = 72, 5000  # 100 samples
Timed = Iterator[tuple[str, str, float]]


def clocked(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def cli(*arguments: object) -> float:
    return measure(BIN / "genequorum", *arguments)["seconds"]


def snakemake(study: Path, *arguments: object) -> float:
    return measure(BIN / "snakemake", *arguments, "-c2", "--configfile", study)["seconds"]


def save(path: Path, **study: object) -> Path:
    YAML().dump(study, path)
    return path


def expected(study: Path) -> float:
    said = subprocess.check_output([BIN / "genequorum", "check", study, "--cores=2"], text=True)
    number, unit = re.search(r"expected time about (\d+) (\w+)", said).groups()
    return float(number) * {"s": 1, "min": 60}[unit]


def simulate(scale: int) -> Simulation:
    """With a survival time and a dose that follow the classes, and three cohorts."""
    cohort, rng = simulate_cohort(scale * PATIENTS, GENES, 0.5, seed=3), np.random.default_rng(3)
    table = cohort.samples
    step = table["group"].map(CLASSES.index)
    table["time"] = np.ceil(rng.exponential(1000 * np.exp(-step)))
    table["event"], table["dose"] = rng.integers(2, size=len(step)), rng.normal(step).round(2)
    table["site"] = table["patient"].str[1:].astype(int) % 3
    return cohort


def studies(cohort: Simulation, folder: Path, scale: int) -> Timed:
    table, logs = cohort.samples, np.log2(cohort.counts + 1).T
    source = {"expression": "counts.tsv", "samples": "samples.tsv"}
    sites = {f"site{n}": {"source": source, "cohort": {"keep": {"site": [n]}}} for n in range(3)}
    survival = np.rec.fromarrays([table["event"] > 0, table["time"]], names="event,time")
    classes = {"cohorts": sites, "cohort": {"label": "group"}, "comparisons": "all"}
    kinds = {
        "survival": (
            {"source": source, "cohort": {"time": "time", "event": "event"}},
            partial(PanelSurvival().fit, logs, survival),
        ),
        "value": (
            {"source": source, "cohort": {"value": "dose"}},
            partial(PanelRegressor().fit, logs, table["dose"]),
        ),
        "several cohorts": (
            classes,
            partial(PanelClassifier().fit, logs, table["group"], cohorts=table["site"]),
        ),
    }
    for name, (settings, fit) in kinds.items():
        if scale == 1:
            fit()  # loads the kernels
        yield name, "Python, one fit", clocked(fit)
        study = save(folder / "cli.yaml", **settings, out=f"cli {name}")
        yield name, "expected by check", expected(study)
        yield name, "CLI", cli("run", study, "--cores", 2)
        yield name, "snakemake", snakemake(save(folder / "smk.yaml", **settings, out=f"smk {name}"))
    # Added to the last study, which then runs only the pathway tests and the report.
    rng, symbols = np.random.default_rng(0), cohort.counts.index
    sets = cohort.gene_sets | {n: rng.choice(symbols, 50, False) for n in range(300 * scale)}
    rows = ("\t".join([str(name), "simulated", *genes]) for name, genes in sets.items())
    (folder / "sets.gmt").write_text("\n".join(rows))
    classes["enrichment"] = {"gene_sets": ["sets.gmt"]}
    study = save(folder / "cli.yaml", **classes, out=f"cli {name}")
    yield "ranked enrichment", "CLI", cli("run", study, "--cores", 2)
    study = save(folder / "smk.yaml", **classes, out=f"smk {name}")
    yield "ranked enrichment", "snakemake", snakemake(study)


def readers(cohort: Simulation, folder: Path, scale: int) -> Timed:
    counts = cohort.counts[:2000]  # A long table has at most two million rows.
    for kind, write in WRITERS.items():
        source = {"expression": str(write(counts.iloc[:, : 100 * scale - 1], folder / kind))}
        source["samples"] = str(folder / "samples.tsv")
        read = partial(read_source, Source(**source), Services(), label="group")
        if scale == 1:
            read()  # imports
        yield f"read {kind}", "Python", clocked(read)
        study = save(folder / "read.yaml", source=source, cohort={"label": "group"}, out="read")
        yield f"read {kind}", "CLI", cli("check", study)
        yield f"read {kind}", "snakemake", snakemake(study, "work/cohort/cohort.json")
        shutil.rmtree(folder / "read")


def models(cohort: Simulation, folder: Path, scale: int) -> Timed:
    """`predict` takes 1 and 10,000 samples, and `calibrate` 6 and 60."""
    quick = {"search": {"selectors": ["ga"], "evaluations": 100}, "folds": {"repeats": 1}}
    study = save(
        folder / "model.yaml",
        source={"expression": "counts.tsv", "samples": "samples.tsv"},
        cohort={"label": "group", "classes": list(CLASSES[:2])},
        recipes={"panel": quick},
        out="model",
    )
    cli("run", study)
    (path,), new = (folder / "model" / "models").rglob("*.json"), folder / "new.tsv"
    model, count = load_model(path), 1 if scale == 1 else 10_000
    counts = cohort.counts.sample(count, replace=True, axis=1, random_state=0)
    counts.columns = [f"N{number}" for number in range(count)]
    for name, own in (("predict, panel genes", counts.loc[model.ids]), ("predict, all", counts)):
        own.to_csv(new, sep="\t")
        model.predict(own.iloc[:, :1])
        yield name, "Python", clocked(partial(model.predict, own))
        yield name, "CLI", cli("predict", path, new, "--out", folder / "called.tsv")
    known = cohort.samples.query("group != 'Late'").groupby("group").head(3 * scale)
    cohort.counts[known["sample"]].to_csv(new, sep="\t")
    known.to_csv(folder / "known.tsv", sep="\t", index=False)
    labelled = ("--samples", folder / "known.tsv", "--label", "group")
    yield "calibrate", "CLI", cli("calibrate", path, new, *labelled, "--out", folder / "new.json")


if __name__ == "__main__":
    parts, rows = {own.__name__: own for own in (studies, readers, models)}, {}
    for scale in (1, 10):
        with TemporaryDirectory() as folder:
            (cohort := simulate(scale)).save(Path(folder))
            for part in sys.argv[1:] or parts:
                for feature, interface, seconds in parts[part](cohort, Path(folder), scale):
                    print(feature, interface, scale, f"{seconds:.2f}", file=sys.stderr)
                    rows.setdefault(feature, {}).setdefault(interface, []).append(rounded(seconds))
    cells = {name: {key: " / ".join(own) for key, own in row.items()} for name, row in rows.items()}
    print(pd.DataFrame(cells).T.fillna("").to_markdown())
