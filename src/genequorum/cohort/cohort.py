"""The samples of a study with their raw values, and how they are stored."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from genequorum.artifacts import FilePath, atomic, read_json, write_json, write_parquet

TABLES = ("genes", "samples", "columns", "dropped")


@dataclass
class Cohort:
    values: np.ndarray
    """Genes x samples as they were read, NaN where missing. float32 if that holds them exactly."""
    genes: pd.DataFrame
    """Indexed by gene id: `symbol`, `gene_type` and whatever else the source knows."""
    samples: pd.DataFrame
    """Indexed by sample id: `class patient batch plate site sex replicate cohort`, blank if
    unknown. Survival adds `time` and `event`, and a measured outcome `value`; `class` is then the
    stratum."""
    columns: pd.DataFrame
    """The user's whole sample table as text, in the same row order."""
    dropped: pd.DataFrame
    """`sample reason` for every sample that was left out."""
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    parts: dict[str, "Cohort"] = field(default_factory=dict)
    """Where several cohorts are joined, they keep their own values and genes, and this has none."""
    undetected: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """For an external cohort: the row and column of each gap that was measured and not detected."""

    def each(self) -> list["Cohort"]:
        return list(self.parts.values()) or [self]

    def take(self, samples: np.ndarray) -> Self:
        """`samples` is a mask."""
        own = {"samples": self.samples[samples], "columns": self.columns[samples]}
        return replace(self, values=self.values.compress(samples, axis=1), **own)

    @property
    def patients_named(self) -> np.ndarray:
        """For each sample, whether the study names its cohort's column of patients."""
        parts = self.each()
        return np.repeat(
            [own.provenance["patients_named"] for own in parts], [len(own.samples) for own in parts]
        )

    @property
    def origin(self) -> str:
        """Where the values came from, for a message."""
        return self.provenance.get("values_from", "the expression data")

    def save(self, folder: FilePath) -> None:
        folder = Path(folder)
        with atomic(folder / "values.npy") as scratch:
            np.save(scratch, self.values)
        with atomic(folder / "undetected.npy") as scratch:
            np.save(scratch, self.undetected)
        for name in TABLES:
            write_parquet(folder / f"{name}.parquet", getattr(self, name))
        summary = {"classes": self.classes, "notes": self.notes, "provenance": self.provenance}
        (folder / "parts").mkdir(exist_ok=True)
        for number, part in enumerate(self.parts.values()):
            part.save(folder / "parts" / str(number))
        write_json(folder / "cohort.json", summary | {"parts": list(self.parts)})

    @classmethod
    def load(cls, folder: FilePath) -> Self:
        """The values are mapped, not read, so loading is cheap."""
        folder = Path(folder)
        tables = {name: pd.read_parquet(folder / f"{name}.parquet") for name in TABLES}
        values = np.load(folder / "values.npy", mmap_mode="r")
        summary = read_json(folder / "cohort.json")
        names = enumerate(summary.pop("parts"))
        parts: dict[str, Cohort] = {
            name: cls.load(folder / "parts" / str(at)) for at, name in names
        }
        undetected = np.load(folder / "undetected.npy")
        return cls(values=values, **tables, **summary, parts=parts, undetected=undetected)
