"""Who is in the study, and who is not."""

from collections.abc import Sequence

import pandas as pd


def class_sizes(samples: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    by_class = samples.groupby("class")
    table = pd.DataFrame({"samples": by_class.size(), "patients": by_class["patient"].nunique()})
    return table.loc[list(classes)].reset_index()


def left_out(samples: pd.DataFrame, dropped: pd.DataFrame, recipes: Sequence[str]) -> pd.DataFrame:
    """`recipes` are those that keep one aliquot for each patient and tissue."""
    replicates = samples["replicate"][(samples["replicate"] != "") & bool(recipes)]
    reasons = replicates + f" (left out of recipe {', '.join(recipes)})"
    return pd.concat(
        [dropped, pd.DataFrame({"sample": reasons.index, "reason": reasons.to_numpy()})]
    )
