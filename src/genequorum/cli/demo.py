"""The whole workflow on a simulated cohort, scored against what was planted."""

from pathlib import Path

import pandas as pd

from genequorum.cli.workflow import run_study
from genequorum.launch.folder import WORK, claim
from genequorum.layout import workflow_root
from genequorum.simulate import simulate_cohort
from genequorum.study.loading import read_settings, validate_study

PLANTED_IN = {"tumour": "healthy_vs_early", "stage": "early_vs_late"}


def run_demo(out: Path, cores: int | None) -> None:
    out = out.absolute()
    claim(out)
    simulation, folder = simulate_cohort(), out / WORK / "simulated"
    if not (folder / "gene_sets.gmt").exists():
        simulation.save(folder)
    settings = read_settings(workflow_root() / "resources" / "demo.yaml")
    run_study(validate_study(settings | {"out": out}, folder, "the demo"), cores)

    panels = pd.read_csv(out / "panels.tsv", sep="\t")
    found = sum(
        panels["gene"][panels["comparison"] == PLANTED_IN[step]].isin(genes).sum()
        for step, genes in simulation.planted.items()
    )
    planted = sum(map(len, simulation.planted.values()))
    print(f"The panels hold {found} of the {planted} genes planted in this simulated cohort.")
