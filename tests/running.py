"""Run the commands as a user does."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from known_truth import SMALL
from ruamel.yaml import YAML

from genequorum.layout import workflow_root
from genequorum.simulate import simulate_cohort

BIN = Path(sys.executable).parent
ROOT = workflow_root()
HEADLINES = ("metrics.tsv", "panels.tsv", "verdicts.tsv", "predictions.tsv")
TINY = SMALL | {
    "search": SMALL["search"] | {"selectors": ["ga"]},
    "baselines": {"methods": ["t_test"]},
}


def call(*command, fails=False, **options):
    """What the command printed. It must end as expected, and never in a traceback."""
    ended = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        **options,
    )
    assert bool(ended.returncode) == fails, ended.stdout
    assert "Traceback" not in ended.stdout, ended.stdout
    return ended.stdout


def genequorum(*arguments, **options):
    return call(BIN / "genequorum", *arguments, **options)


def snakemake(*arguments, **options):
    return call(BIN / "snakemake", *arguments, cwd=ROOT, **options)


def save_simulated(folder):
    """Forty patients to train on, and thirty others in `new_counts.tsv` and `new_samples.tsv`."""
    cohort = simulate_cohort(patients=70, genes=400, effect=1.5)
    new = (cohort.samples["patient"] > "P040").to_numpy()
    replace(cohort, counts=cohort.counts.loc[:, ~new], samples=cohort.samples[~new]).save(folder)
    new = new & (cohort.samples["group"] != "Healthy").to_numpy()
    cohort.counts.loc[:, new].to_csv(folder / "new_counts.tsv", sep="\t")
    cohort.samples[new].to_csv(folder / "new_samples.tsv", sep="\t", index=False)


def write_study(folder, **changes):
    """A study of the tables in `folder`: by default, one comparison of a simulated cohort."""
    if not (folder / "counts.tsv").exists():
        save_simulated(folder)
    study = {
        "source": {"expression": "counts.tsv", "samples": "samples.tsv"},
        "cohort": {"label": "group"},
        "comparisons": [["Early", "Late"]],
        "recipes": {"panel": TINY},
    }
    YAML().dump(study | changes, folder / "study.yaml")
    return folder / "study.yaml"


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])


def headlines(out):
    return [(out / name).read_bytes() for name in HEADLINES]


def stamps(out):
    """When each job's log was last written."""
    logs = out / "work" / "logs"
    return {str(log.relative_to(logs)): log.stat().st_mtime_ns for log in logs.rglob("*.log")}


def rules_run(out, before):
    after = stamps(out)
    return {Path(log).name.split(".")[0] for log in after if after[log] != before.get(log)}


def save_cohorts(folder, size=40, genes=300):
    """Counts, an array and more counts, each with its own gene levels and class shares.

    The first eight genes follow a hidden score, which sets the class, the survival and the dose.
    """
    rng, entries = np.random.default_rng(0), {}
    names, levels = (
        pd.Index([f"G{n}" for n in range(genes)], name="gene"),
        rng.normal(8, 1, (genes, 1)),
    )
    for name, lean in (("seq", -0.4), ("array", 0), ("more", 0.4)):
        ids, (hidden, age) = (
            pd.Index([f"S{n + 1}" for n in range(size)], name="sample"),
            rng.normal(size=(2, size)),
        )
        logs = levels + rng.normal(0, 0.5, (genes, 1)) + rng.normal(0, 0.6, (genes, size))
        logs[:8] += np.outer((-1) ** np.arange(8), hidden)
        values = logs.round(3) if name == "array" else rng.poisson(2**logs)
        pd.DataFrame(values, names, ids).to_csv(folder / f"{name}.tsv", sep="\t")
        times = rng.exponential(300 * np.exp(-1.5 * hidden - 0.7 * age))
        columns = {
            "group": np.where(hidden + 0.6 * age > lean, "case", "control"),
            "age": (60 + 8 * age).round(),
            "sex": rng.choice(["F", "M"], size),
            "days": np.minimum(times, 900).round(),
            "status": np.where(times < 900, "Dead", "Alive"),
            "dose": (20 + 4 * hidden + rng.normal(size=size)).round(1),
        }
        pd.DataFrame(columns, ids).to_csv(folder / f"{name}_samples.tsv", sep="\t")
        entries[name] = {"source": {"expression": f"{name}.tsv", "samples": f"{name}_samples.tsv"}}
    return entries
