"""The scale on which a cohort is normalised: the study's, the file format's or the values'."""

import numpy as np

from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.names import listed
from genequorum.source.scale import Detection, detect_scale
from genequorum.study.data import NormaliseSettings


def choose_scale(cohort: Cohort, settings: NormaliseSettings) -> Detection:
    """Cheap. Stops where the scale is in doubt, or the values cannot be counts."""
    stated = cohort.provenance.get("scale")
    found = Detection(*stated) if stated else detect_scale(cohort.values)
    if settings.scale != "auto" and (settings.scale != found.scale or not found.settled):
        reason = f"set in the study; the values look like: {found.reason}"
        logged = settings.scale != "as_is" or (found.scale == "as_is" and found.logged)
        found = Detection("as_is" if settings.scale == "log2" else settings.scale, reason, logged)
    if not found.settled:
        raise InputError(
            f"The values in {cohort.origin} do not settle their scale: they look like "
            f"{found.reason}. Set `scale` under `normalise` in the study file: `counts` for read "
            "counts, `linear` for unlogged amounts, `log2`, `ct`, or `as_is` for clinical values."
        )
    if found.scale == "counts" and (extra := cohort.provenance.get("extra_features")):
        raise InputError(
            f"{cohort.origin} holds counts, and {listed(extra)} cannot be normalised with them. "
            "Move these columns from `extra_features` to `covariates`, or give logged values."
        )
    if found.scale == "counts" and (negative := cohort.values < 0).any():
        gene, sample = np.unravel_index(negative.argmax(), negative.shape)
        raise InputError(
            f"{cohort.origin} has negative counts ({negative.sum():,} in all): gene "
            f"{cohort.genes.index[gene]!r} is {cohort.values[gene, sample]:g} in sample "
            f"{cohort.samples.index[sample]!r}. Correct them, leaving a missing value empty. If "
            "these are not counts, set `scale` under `normalise` to `linear` or `as_is`."
        )
    return found
