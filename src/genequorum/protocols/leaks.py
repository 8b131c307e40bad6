"""The further leaks that papers allow themselves. Only the apparent estimate may use them."""

import numpy as np

from genequorum.model.resample import smote
from genequorum.seeds import derive_seed, stream
from genequorum.splits.folds import draw_folds, draw_subsample
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Apparent


def apparent_folds(
    samples: Samples, outer: np.ndarray, settings: Apparent, impute: str, seed: int
) -> tuple[Samples, np.ndarray]:
    """The samples and folds of the apparent estimate. By default, those of the held-out one."""
    samples = samples.filled(impute)
    if settings == Apparent():
        return samples, outer
    if settings.balanced:
        drawn = draw_subsample(samples.outcome.strata, stream(seed, "draw"), balanced=True)
        samples = samples.take(drawn)
    if settings.resample_first:
        samples = smote(samples, derive_seed(seed, "smote"))
    groups = samples.groups if settings.grouped else np.arange(len(samples))
    count, repeats = settings.count or outer.max() + 1, settings.repeats or len(outer)
    return samples, draw_folds(samples.outcome.strata, groups, count, repeats, seed)
