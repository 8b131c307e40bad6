"""Principal components, for looking at whole samples."""

import numpy as np
import pandas as pd

from genequorum.splits.look_alikes import profiles


def principal_components(values: np.ndarray) -> pd.DataFrame:
    """Each sample's first two, by subspace iteration, and the shares of variance that they hold."""
    scaled = profiles(values)
    basis = np.random.default_rng(0).normal(size=(scaled.shape[1], 12)).astype(scaled.dtype)
    for _ in range(7):
        basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
    _, lengths, turn = np.linalg.svd(scaled @ basis, full_matrices=False)
    two = [0, min(1, len(lengths) - 1)]
    scores, shares = (
        basis @ turn[two].T * lengths[two],
        lengths[two] ** 2 / max((scaled**2).sum(), 1e-12),
    )
    return pd.DataFrame(scores, columns=["pc1", "pc2"]).assign(share1=shares[0], share2=shares[1])
