"""The whole workflow on a simulated cohort, scored against what was planted."""

from pathlib import Path

from genequorum.cli.workflow import run_study
from genequorum.layout import workflow_root
from genequorum.results.load import load_results
from genequorum.simulate import simulate_cohort
from genequorum.study.loading import read_settings, validate_study
from genequorum.workflow.folder import WORK, claim
from genequorum.workflow.ownership import adopt

DEMO = workflow_root() / "resources" / "demo.yaml"
PLANTED_IN = {"tumour": "healthy_vs_early", "stage": "early_vs_late"}


def run_demo(out: Path, cores: int | None) -> None:
    out = out.absolute()
    simulation, folder = simulate_cohort(), out / WORK / "simulated"
    study = validate_study(read_settings(DEMO) | {"out": out}, folder, "the demo")
    claim(out)
    adopt(study, [folder / DEMO.name], by_flags=True)
    if not (folder / "gene_sets.gmt").exists():
        simulation.save(folder)
    run_study(study, cores)

    panels = load_results(out).panels
    found = sum(
        panels["gene"][panels["comparison"] == PLANTED_IN[step]].isin(genes).sum()
        for step, genes in simulation.planted.items()
    )
    planted = sum(map(len, simulation.planted.values()))
    print(f"The panels hold {found} of the {planted} genes planted in this simulated cohort.")
