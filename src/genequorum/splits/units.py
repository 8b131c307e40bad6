"""What the normalised values are, as far as a screen and a model need to know."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

FEWEST_FEATURES = 20
LEVELS_FROM = 3.0  # ratios and z-scores stay below this, and say nothing of how much there is
LOWEST_LEVEL = 1.0
FEWEST_READS = 10


def floor_of(values: np.ndarray, record: Mapping[str, Any]) -> float:
    offset = record.get("offset") or 0
    if reads := record.get("library_size"):
        return float(np.log2(FEWEST_READS * 1e6 / reads + offset))
    if (
        record["logged"]
        and np.nanquantile(values[:, :: -(-values.shape[1] // 50)], 0.9) > LEVELS_FROM
    ):
        return float(np.log2(2 * offset)) if offset else LOWEST_LEVEL
    return -np.inf


class Units(NamedTuple):
    """`floors` and `offsets` have an entry for each cohort, or one for all."""

    shared: bool | None = False
    """Whether all genes are on one log scale, so that they can be set against one another. None
    leaves it to the training samples."""
    floors: Sequence[float] = (-np.inf,)
    """The value below which a gene is too near zero to be measured well."""
    offsets: Sequence[float] = (0.0,)
    """What normalisation added before taking logarithms. Zero if the values came logged."""

    @classmethod
    def of(
        cls, blocks: Sequence[np.ndarray], records: Sequence[Mapping[str, Any]], wanted: bool | None
    ) -> Self:
        """From each cohort's values and normalisation. `wanted` is the user's choice, if any."""
        logged = all(record["logged"] for record in records)
        if wanted is None and not (logged and len(blocks[0]) >= FEWEST_FEATURES):
            wanted = False
        floors = list(map(floor_of, blocks, records))
        return cls(wanted, floors, [record.get("offset") or 0.0 for record in records])

    def floors_of(self, cohorts: np.ndarray) -> np.ndarray:
        return np.take(self.floors, cohorts, mode="clip")

    def offsets_of(self, cohorts: np.ndarray) -> np.ndarray:
        return np.take(self.offsets, cohorts, mode="clip")

    def measured(self, values: np.ndarray, cohorts: np.ndarray) -> np.ndarray:
        """Normalised values as a model takes them.

        A self-normalising model takes log2 of what the user has, up to each sample's depth.
        """
        if not self.shared or not (offsets := self.offsets_of(cohorts)).any():
            return values
        with np.errstate(divide="ignore"):
            return np.log2(np.maximum(np.exp2(values, dtype=np.float64) - offsets, 0))
