"""Show how the cohort was read, and what will run."""

from collections.abc import Mapping

import pandas as pd
from rich.console import Console
from rich.table import Table

from genequorum.classes.comparisons import positive_of
from genequorum.cohort.cohort import Cohort
from genequorum.names import listed
from genequorum.study.schema import Study
from genequorum.workflow.packing import Packing
from genequorum.workflow.plan import Plan

MOST_NAMED = 10


def show_plan(
    study: Study, plan: Plan, cohort: Cohort, samples: pd.DataFrame, record: Mapping, cores: int
) -> None:
    """`record` is the normalisation's."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    table = Table("class", "samples", "patients", box=None)
    for name in cohort.classes:
        own = samples[samples["class"] == name]
        table.add_row(name, str(len(own)), str(own["patient"].nunique()))
    console.print(table)
    pairs = [own for own in plan.comparisons.values() if len(own) == 2]
    for pair in pairs[:MOST_NAMED]:
        positive = pair[bool(positive_of(pair, plan.positive))]
        console.print(f"Positive class: {positive} (in {' v '.join(pair)}).")
    if pairs[MOST_NAMED:]:
        console.print(
            f"In the other pairs it is {plan.positive or 'the class that is listed later'}."
        )
    for reason, dropped in cohort.dropped.groupby("reason")["sample"]:
        more = f" and {len(dropped) - 3} more" if len(dropped) > 3 else ""
        console.print(f"Dropped {len(dropped)} ({reason}): {', '.join(dropped[:3])}{more}")
    if replicates := (samples["replicate"] != "").sum():
        console.print(f"{replicates} FFPE or later aliquots are used only with `aliquots: all`.")
    if len(alike := samples[samples.groupby("group")["patient"].transform("nunique") > 1]):
        console.print(
            f"{len(alike)} samples are copies or look like one patient's, and share folds in "
            f"{alike['group'].nunique()} group(s): {listed(alike.sort_values('group').index, 6)}."
        )
    for note in [*cohort.notes, *record["notes"]]:
        console.print(note)
    console.print(f"Scale: {record['scale']} ({record['scale_reason']}).")
    console.print(f"Genes: {record['genes_kept']:,} of {record['genes_in']:,} kept.")
    packings = [
        Packing.of(study.recipes[recipe].for_classes(plan.comparisons[name]), shape)
        for recipe, shapes in plan.shapes.items()
        for name, shape in shapes.items()
    ]
    minutes = max(1, round(sum(own.seconds for own in packings) / cores / 60))
    jobs = sum(len(own.searches) for own in packings)
    console.print(
        f"Plan: {len(plan.comparisons)} comparison(s), {jobs} search job(s), "
        f"expected time about {minutes} min on {cores} core(s)."
    )
