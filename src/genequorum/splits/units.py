"""What the normalised values are, as far as a screen and a model need to know."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

FEWEST_FEATURES = 20
LEVELS_FROM = 3.0  # ratios and z-scores stay below this, and say nothing of how much there is
LOWEST_LEVEL = 1.0
FEWEST_READS = 10


class Units(NamedTuple):
    shared: bool | None = False
    """Whether all genes are on one log scale, so that they can be set against one another. None
    leaves it to the training samples."""
    floor: float = -np.inf
    """The value below which a gene is too near zero to be measured well."""
    offset: float | None = None
    """What normalisation added before taking logarithms. None if the values came logged."""

    @classmethod
    def of(
        cls, values: np.ndarray, logged: bool, wanted: bool | None, record: Mapping[str, Any] = {}
    ) -> Self:
        """`wanted` is the user's choice, if any, and `record` the normalisation's."""
        if wanted is None and not (logged and len(values) >= FEWEST_FEATURES):
            wanted = False
        offset, floor = record.get("offset"), -np.inf
        if reads := record.get("library_size"):
            floor = np.log2(FEWEST_READS * 1e6 / reads + offset)
        elif logged and np.nanquantile(values[:, :: -(-values.shape[1] // 50)], 0.9) > LEVELS_FROM:
            floor = LOWEST_LEVEL if offset is None else np.log2(2 * offset)
        return cls(wanted, float(floor), offset)

    def measured(self, values: np.ndarray) -> np.ndarray:
        """Normalised values as a model takes them.

        A self-normalising model takes log2 of what the user has, up to each sample's depth.
        """
        if not self.shared or self.offset is None:
            return values
        with np.errstate(divide="ignore"):
            return np.log2(np.maximum(np.exp2(values, dtype=np.float64) - self.offset, 0))
