"""From the cohort's table to an outcome, and to a comparison on it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.outcome import Outcome
from genequorum.outcomes import outcome_class
from genequorum.splits.build import build_comparison
from genequorum.splits.comparison import Comparison
from genequorum.study.recipe import Folds


def default_horizons(samples: pd.DataFrame) -> np.ndarray:
    """The quartiles of the event times, to two digits."""
    quartiles = np.quantile(samples["time"][samples["event"]], [0.25, 0.5, 0.75])
    return np.unique([float(f"{time:.2g}") for time in quartiles if time > 0] or [1.0])


def outcome_of(
    samples: pd.DataFrame,
    cohorts: np.ndarray,
    classes: Sequence[str],
    horizons: Sequence[float] = (),
) -> Outcome:
    """The table's columns say which kind it is."""
    if "time" in samples:
        times = np.unique(horizons) if len(horizons) else default_horizons(samples)
        own = (samples["time"].to_numpy(float), samples["event"].to_numpy(bool))
        return outcome_class("survival")(*own, times, cohorts)
    if "value" in samples:
        return outcome_class("value")(samples["value"].to_numpy(float), cohorts)
    labels = pd.Index(classes).get_indexer(samples["class"]).astype(np.int64)
    return outcome_class("classes")(labels, np.array(classes), cohorts=cohorts)


def compare(
    samples: pd.DataFrame,
    classes: Sequence[str],
    candidates: tuple[np.ndarray, np.ndarray],
    aliquots: str,
    folds: Folds,
    seed: int,
    horizons: Sequence[float] = (),
) -> Comparison:
    """A cohort that has only one of these classes takes no part."""
    chosen = samples["class"].isin(classes) & ((samples["replicate"] == "") | (aliquots == "all"))
    if "time" in samples:
        if max(horizons, default=0) >= (last := samples["time"][chosen].max()):
            raise InputError(
                f"The horizon {max(horizons):g} is not before the last follow-up, at {last:g}. "
                "Give `horizons` in the unit of the `time` column."
            )
    elif "value" not in samples:
        chosen &= samples["class"].where(chosen).groupby(samples["cohort"]).transform("nunique") > 1
    if not chosen.any():
        raise InputError(
            f"No cohort holds two of the classes {listed(classes, 6)}. List other `comparisons`."
        )

    def outcome(own: pd.DataFrame, cohorts: np.ndarray) -> Outcome:
        return outcome_of(own, cohorts, classes, horizons)

    return build_comparison(samples, chosen.to_numpy(), outcome, candidates, folds, seed)
