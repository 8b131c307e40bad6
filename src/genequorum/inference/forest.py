"""Each gene's effect in each cohort, and across them."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from genequorum.evaluate.intervals import Z
from genequorum.splits.samples import Samples

POOLED = "(pooled)"  # no cohort's name can have brackets
COLUMNS = ["place", "cohort", "effect", "low", "high"]


def random_effects(effects: np.ndarray, errors: np.ndarray) -> tuple[float, float, float]:
    """Paule and Mandel's variance between cohorts, and a t interval, as cohorts are few."""
    from statsmodels.stats.meta_analysis import combine_effects  # slow to import

    pooled = combine_effects(effects, errors**2, method_re="iterated")
    half = stdtrit(len(effects) - 1, 0.975) * pooled.sd_eff_w_re
    return pooled.mean_effect_re, pooled.mean_effect_re - half, pooled.mean_effect_re + half


def gene_effects(samples: Samples, targets: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    """`targets` says which of the outcome's each gene is set against."""
    parts, rows = list(samples.by_cohort()), []
    found = np.array([own.outcome.effects(own.values) for own in parts])
    for place, target in enumerate(targets):
        effects, errors = found[:, :, place, target].T
        known = np.flatnonzero(np.isfinite(effects))
        for at in known:
            bounds = effects[at] + Z * errors[at] * np.array([-1, 1])
            rows.append((place, names[parts[at].cohorts[0]], effects[at], *bounds))
        if len(known) > 1:
            rows.append((place, POOLED, *random_effects(effects[known], errors[known])))
    return pd.DataFrame(rows, columns=COLUMNS)
