"""Find batches that stand apart from the rest, without reading any label."""

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from sklearn.utils.extmath import randomized_svd

from genequorum.splits.training import Scaling, impute

COMPONENTS = 10
MOST_GENES = 5000
FEWEST_SAMPLES = 3
OUTLYING = 4.0  # robust standard deviations


def principal_components(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Sample scores and shares of variance of standardised genes, thinned evenly if many."""
    thinned = np.asarray(values[:: -(-len(values) // MOST_GENES)])
    thinned, _ = impute(thinned, thinned[:, :0], "median")
    scaled = Scaling.fit(thinned).apply(thinned)
    vectors, lengths, _ = randomized_svd(scaled.T, min(count, *scaled.shape), random_state=0)
    return vectors * lengths, lengths**2 / max((scaled**2).sum(), 1e-12)


def outlying_batches(values: np.ndarray, samples: pd.DataFrame) -> pd.DataFrame:
    """Each batch, plate and site whose median lies far out on a principal component."""
    scores, _ = principal_components(values, COMPONENTS)
    spread = np.maximum(median_abs_deviation(scores, scale="normal"), 1e-9)
    distances = pd.DataFrame((scores - np.median(scores, axis=0)) / spread)
    rows = []
    for kind in ("batch", "plate", "site"):
        for name, own in distances.groupby(samples[kind].to_numpy()):
            centre = own.median().abs()
            if name and len(own) >= FEWEST_SAMPLES and centre.max() > OUTLYING:
                rows.append((kind, name, len(own), centre.idxmax() + 1, centre.max()))
    return pd.DataFrame(rows, columns=["kind", "name", "samples", "component", "distance"])
