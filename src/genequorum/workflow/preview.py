"""Show how the cohort was read, and what will run."""

from collections.abc import Mapping

import pandas as pd
from rich.console import Console
from rich.table import Table

from genequorum.classes.outcome import positive_of
from genequorum.cohort.cohort import Cohort
from genequorum.names import listed
from genequorum.outcomes.build import default_horizons
from genequorum.results.cohort import class_sizes
from genequorum.study.schema import Study
from genequorum.workflow.packing import Packing, expected_seconds
from genequorum.workflow.plan import Plan

MOST_NAMED = 10


def show_plan(
    study: Study, plan: Plan, cohort: Cohort, samples: pd.DataFrame, record: Mapping, cores: int
) -> None:
    """`record` is the normalisation's."""
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    sizes, question = class_sizes(samples, cohort.classes), study.question
    table = Table(*sizes.columns, box=None)
    for row in sizes.astype(str).to_numpy():
        table.add_row(*row)
    console.print(table)
    if question.time:
        horizons = question.horizons or default_horizons(samples[samples["replicate"] == ""])
        console.print(
            f"Survival is scored at {question.time} = {', '.join(f'{own:g}' for own in horizons)}."
        )
    pairs = [own for own in plan.comparisons.values() if len(own) == 2 and question.label]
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
    for name, own in record.get("cohorts", {"": record}).items():
        console.print(f"Scale{' of ' * bool(name)}{name}: {own['scale']} ({own['scale_reason']}).")
    kept = "are in every cohort" if cohort.parts else f"of {record['genes_in']:,} kept"
    console.print(f"Genes: {record['genes_kept']:,} {kept}.")
    absent = {
        (setting, *names) for own in plan.not_found.values() for setting, names in own.items()
    }
    for setting, *names in sorted(absent):
        console.print(f"Not found, or filtered out, in {setting}: {listed(names, 30)}.")
    packings = [
        Packing.of(study.recipe(recipe, plan.comparisons[name]), shape)
        for recipe, shapes in plan.shapes.items()
        for name, shape in shapes.items()
    ]
    cells = sum(part.values.size for part in cohort.each())
    seconds = expected_seconds(packings, cells, bool(study.enrichment.gene_sets), cores)
    wait = f"{5 * round(seconds / 5)} s" if seconds < 100 else f"{round(seconds / 60)} min"
    jobs = sum(len(own.searches) for own in packings)
    console.print(
        f"Plan: {len(plan.comparisons)} comparison(s), {jobs} search job(s), "
        f"expected time about {wait} on {cores} core(s)."
    )
