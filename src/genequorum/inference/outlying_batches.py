"""Find batches that stand apart from the rest, without reading any label."""

import numpy as np
import pandas as pd

from genequorum.splits.look_alikes import profiles

FEWEST_SAMPLES = 5
OUTLYING = 0.6  # standard deviations, for the typical gene


def outlying_batches(values: np.ndarray, samples: pd.DataFrame) -> pd.DataFrame:
    """Each batch, plate and site whose mean profile lies far from the cohort's.

    `left_out` counts its samples that a column of that name marks.
    """
    scaled, rows = profiles(values), []
    left_out = np.asarray(samples.get("left_out", np.zeros(len(samples), bool)))
    for kind in ("batch", "plate", "site"):
        for name, members in samples.groupby(kind).indices.items():
            if name and len(members) >= FEWEST_SAMPLES:
                own = scaled[:, members]
                # The mean of a few samples strays by chance too.
                squared = own.mean(axis=1) ** 2 - own.var(axis=1, ddof=1) / len(members)
                if squared.mean() > OUTLYING**2:
                    classes = ", ".join(sorted(set(samples["class"].iloc[members])))
                    shift = float(squared.mean()) ** 0.5
                    rows.append((kind, name, len(members), shift, classes, left_out[members].sum()))
    table = pd.DataFrame(rows, columns=["kind", "name", "samples", "shift", "classes", "left_out"])
    return table.sort_values("shift", ascending=False)
