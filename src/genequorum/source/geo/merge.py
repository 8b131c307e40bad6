"""Join series, or the platforms of one series, on the genes that they share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.source import identifiers as ids
from genequorum.source.annotation import one_probe_per_gene
from genequorum.source.dataset import Dataset
from genequorum.source.scale import detect_scale


def merge(parts: dict[str, Dataset]) -> Dataset:
    """Values are left as they are. The `series` column lets a study treat each as a cohort."""
    scales = {name: _scale(part) for name, part in parts.items()}
    if len(set(scales.values())) > 1:
        found = "; ".join(f"{name} holds {scale}" for name, scale in scales.items())
        raise InputError(
            f"These series are on different scales, and cannot be merged: {found}. Give each "
            "its own entry under `cohorts`, or one of them under `validation`."
        )
    platforms = {part.samples["platform"].iloc[0] for part in parts.values()}
    kinds = {part.provenance["id_kind"] for part in parts.values()}
    if len(platforms) > 1 and kinds != {ids.ENTREZ}:
        parts = {name: _by_symbol(name, part) for name, part in parts.items()}
    first = next(iter(parts.values()))
    values = pd.concat([part.values for part in parts.values()], axis=1, join="inner")
    if values.empty:
        raise InputError(f"{' and '.join(parts)} share no genes. Are they of the same species?")

    spellings: dict[str, str] = {}
    tables = [
        part.samples.rename(columns=lambda name: spellings.setdefault(name.casefold(), name))
        for part in parts.values()
    ]
    samples = pd.concat(tables).fillna("")
    if samples["series"].nunique() < len(parts):
        samples["series"] += "-" + samples["platform"]
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
    notes.append(
        f"{', '.join(parts)} were merged on {len(values):,} common rows, without batch "
        "correction. The column `series` records each sample's cohort."
    )
    # A SuperSeries repeats the samples of its SubSeries.
    fresh = ~samples.index.duplicated()
    if not fresh.all():
        notes.append(f"{(~fresh).sum():,} samples stand in several series, and are read once.")
    dropped = {sample: why for part in parts.values() for sample, why in part.dropped.items()}
    files = {name: part.provenance["geo"][name] for name, part in parts.items()}
    provenance = {"id_kind": first.provenance["id_kind"], "geo": files}
    genes = first.genes.loc[values.index]
    return Dataset(values.loc[:, fresh], samples[fresh], genes, dropped, notes, provenance)


def _scale(part: Dataset) -> str:
    values = part.values.to_numpy()
    if part.provenance["id_kind"] == ids.ENTREZ:
        return "read counts"
    if detect_scale(values).scale != "as_is":
        return "unlogged values"
    median, top = np.nanquantile(values, [0.5, 0.9999])
    return "centred values, such as log ratios" if median < top / 20 else "log values"


def _by_symbol(name: str, part: Dataset) -> Dataset:
    part = one_probe_per_gene(part)
    genes = part.genes[part.genes["symbol"] != ""]
    if genes.empty:
        raise InputError(
            f"{name} has no gene symbols, which merging different platforms needs. Give a probe "
            "table for each platform as `annotation`, as in {GPL96: GPL96.annot.gz}."
        )
    symbols = genes["symbol"].to_list()
    return replace(
        part,
        values=part.values.loc[genes.index].set_axis(symbols),
        genes=genes.set_axis(symbols),
        provenance={**part.provenance, "id_kind": ids.NAMES},
    )
