"""Who is in the study, and who is not."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.results.layout import ANALYSED, IN_CLASS, READ

UNUSED = "not in any comparison"
UNTESTED = "shared with training, or of no model's classes"


def class_sizes(samples: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """With a column `cohort`, and a row for each, if there are several."""
    keys = {"cohort": samples["cohort"].unique()} if samples["cohort"].nunique() > 1 else {}
    keys["class"] = classes
    ordered = samples.astype({key: pd.CategoricalDtype(own) for key, own in keys.items()})
    by_class = ordered.groupby(list(keys), observed=True)["patient"]
    return by_class.agg(samples="size", patients="nunique").reset_index()


def left_out(samples: pd.DataFrame, dropped: pd.DataFrame, recipes: Sequence[str]) -> pd.DataFrame:
    """`recipes` are those that keep one aliquot for each patient and tissue."""
    replicates = samples["replicate"][(samples["replicate"] != "") & bool(recipes)]
    reasons = replicates + f" (left out of recipe {', '.join(recipes)})"
    return pd.concat(
        [dropped, pd.DataFrame({"sample": reasons.index, "reason": reasons.to_numpy()})]
    )


def kind_of(reason: str) -> str:
    """Without what is particular to one sample, such as its label or its number of reads."""
    return re.sub(r""" is (['"]).*\1, which is""", " is", reason).partition(": ")[0]


def flow_of(cohort: Cohort, used: pd.Index, one_aliquot: bool, unused: str) -> pd.DataFrame:
    """For each cohort: the samples read, those that left for each reason, and those that stayed."""
    samples = cohort.samples
    reasons = samples["replicate"].where((samples["replicate"] != "") & one_aliquot, unused)
    fates = pd.concat(
        [
            cohort.dropped.assign(step=cohort.dropped["reason"].map(kind_of)),
            # By the alphabet, FFPE comes before later aliquots, and both before the unused.
            samples.assign(step=reasons.mask(samples.index.isin(used), ANALYSED)).sort_values(
                "step"
            ),
        ]
    ).fillna({"cohort": samples["cohort"].iloc[0]})
    rows = []
    for name in dict.fromkeys([*samples["cohort"], *fates["cohort"]]):
        own = fates[fates["cohort"] == name]
        gone = Counter(own["step"][own["step"] != ANALYSED])
        kept = Counter(own["class"][own["step"] == ANALYSED])
        steps = {READ: len(own), **gone, ANALYSED: kept.total()}
        rows += [(name, step, "", count) for step, count in steps.items()]
        rows += [(name, IN_CLASS, one, kept[one]) for one in cohort.classes if one in kept]
    return pd.DataFrame(rows, columns=["cohort", "step", "class", "samples"])


def used_in(members: pd.DataFrame, external: str = "") -> pd.Index:
    """The samples of an external cohort, or else of the training cohorts."""
    return pd.Index(members["sample"][members["external"] == external])


def sample_flow(
    cohorts: Mapping[str, Cohort], members: pd.DataFrame, one_aliquot: Sequence[str]
) -> pd.DataFrame:
    """`cohorts` has the training cohort under a blank name, and each external one under its own."""
    flows = [
        flow_of(
            cohort,
            used_in(own, name),
            bool(name) or recipe in one_aliquot,
            UNTESTED if name else UNUSED,
        ).assign(recipe=recipe, role="external" if name else "training")
        for recipe, own in members.groupby("recipe", sort=False)
        for name, cohort in cohorts.items()
        if not name or own["external"].any()
    ]
    return pd.concat(flows)[["recipe", "cohort", "role", "step", "class", "samples"]]
