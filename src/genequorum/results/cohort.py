"""Who is in the study, and who is not."""

from collections.abc import Sequence

import pandas as pd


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
