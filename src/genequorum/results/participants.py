"""The tables of who took part, from the samples that the comparisons really used."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.results.characteristics import characteristics
from genequorum.results.cohort import sample_flow, used_in


def participant_tables(
    files: Sequence[str],
    members: pd.DataFrame,
    one_aliquot: Sequence[str],
    named: Sequence[str],
    outcomes: Sequence[tuple[str, Sequence[str]]],
) -> dict[str, pd.DataFrame]:
    """For each cohort's file, `outcomes` has its name (blank for training) and outcome columns."""
    cohorts, described = {}, []
    for file, (name, outcome) in zip(files, outcomes, strict=True):
        cohorts[name] = cohort = Cohort.load(Path(file).parent)
        if name:
            cohort.samples["cohort"] = name
        if len(used := used_in(members, name)):
            described.append(characteristics(cohort, used, named, outcome))
    return {
        "sample_flow": sample_flow(cohorts, members, one_aliquot),
        "characteristics": pd.concat(described),
    }
