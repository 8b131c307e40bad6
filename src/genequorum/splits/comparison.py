"""One comparison under one recipe: its samples, candidate genes and outer folds."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from genequorum.artifacts import FilePath, read_arrays, write_arrays
from genequorum.blocks import by_rows
from genequorum.outcome import Outcome
from genequorum.splits.folds import fold_masks
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units

ALL_SAMPLES = 0  # the split that gives the delivered panel; outer folds count from 1


@dataclass(frozen=True)
class Comparison:
    outcome: Outcome
    columns: np.ndarray
    """Of the normalised matrix."""
    genes: np.ndarray
    """Rows of the normalised matrix. Later stages number genes by their place in here."""
    forced: np.ndarray
    groups: np.ndarray
    batches: np.ndarray
    folds: np.ndarray
    """Repeats x samples."""
    units: Units
    adjusting: np.ndarray
    cohort_names: np.ndarray

    def save(self, path: FilePath) -> None:
        arrays = vars(self) | {"units": json.dumps(self.units), "kind": self.outcome.kind}
        own = {field.name: getattr(self.outcome, field.name) for field in fields(self.outcome)}
        del arrays["outcome"]
        write_arrays(path, arrays | {f"outcome.{k}": v for k, v in own.items() if v is not None})

    @classmethod
    def load(cls, path: FilePath, outcome_of: Callable[[str], Callable[..., Outcome]]) -> Self:
        arrays = read_arrays(path)
        own = {key.partition(".")[2]: arrays.pop(key) for key in list(arrays) if "." in key}
        units, kind = Units(*json.loads(str(arrays.pop("units")))), str(arrays.pop("kind"))
        return cls(outcome_of(kind)(**own), **arrays, units=units)

    def test_masks(self, held_out: bool = True) -> np.ndarray:
        """The held-out samples of each split."""
        nobody = np.zeros((1, len(self.columns)), dtype=bool)
        return np.vstack([nobody, fold_masks(self.folds)]) if held_out else nobody

    def rows(self, matrix: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        """Of the whole matrix, candidates or not, for this comparison's samples."""
        rows = np.arange(len(matrix))[rows]
        if all(map(np.array_equal, (rows, self.columns), map(np.arange, matrix.shape))):
            return np.asarray(matrix)  # All jobs then share the file's pages.
        return by_rows(lambda own: own.take(self.columns, axis=1), matrix, rows)

    def samples(self, matrix: np.ndarray, genes: np.ndarray | None = None) -> Samples:
        values = self.rows(matrix, self.genes if genes is None else self.genes[genes])
        return Samples.of(values, self.outcome, self.groups, self.units, self.adjusting)
