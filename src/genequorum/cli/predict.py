"""From a model file and an expression file to a table of predictions, or to a calibrated model."""

import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.artifacts import is_stdout, write_text, write_tsv
from genequorum.errors import InputError
from genequorum.model.card import bridging_text
from genequorum.model.frozen import FrozenModel, load_model
from genequorum.model.inputs import NewSamples
from genequorum.model.predict import call_samples
from genequorum.source.archives import is_archive
from genequorum.source.local.sample_ids import NO_VALUES, SampleTable
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

HEADERS = tuple(
    b"sample\t" + own
    for own in (b"prediction\tp_", b"prediction\n", b"prediction\tw", b"risk\trisk_group")
)


def read_new(model: FrozenModel, source: Source, scale: str | None, used: list[str]) -> NewSamples:
    """`used` are the columns of --samples that will be read."""
    for path in filter(None, (source.expression, source.samples, source.genes, source.transcripts)):
        if not path.exists():
            raise InputError(f"{path}: no such file.")
    known = model.normalisation.genes if model.normalisation else []
    features = {*model.ids, *model.symbols, *known, *model.normalisation_symbols} - {""}
    # A sheet helps to name a folder's files. A table's samples need not all be in it.
    root = source.expression
    if not (source.samples and used and root and (root.is_dir() or is_archive(root))):
        source, used = source.model_copy(update={"samples": None}), []
    label, reserved = next(iter(used), None), used[1:]
    dataset = read_source(source, Services(), label=label, reserved=reserved, features=features)
    for sample, why in dataset.dropped.items():
        if why != NO_VALUES:
            print(f"Warning: Left out {sample}: {why}.", file=sys.stderr)
    # A format that states its scale needs no judging from its values.
    if not scale and (stated := dataset.provenance.get("scale", [None])[0]) in (model.scale, "ct"):
        scale = stated
    symbols, origin = dataset.genes["symbol"], str(source.expression)
    return NewSamples.of(dataset.values, symbols, scale, origin, dataset.undetected, model.scale)


def sample_table(source: Source, new: NewSamples, used: list[str]) -> pd.DataFrame | None:
    """The rows of --samples, under the names that the expression table has."""
    if not source.samples:
        return None
    names = list(new.values.columns)
    pairing = SampleTable(source.samples, used).pair_with(names, source.expression, 0)
    return pairing.samples.set_axis([names[at] for at in pairing.positions])


def predict_file(
    model_file: Path,
    source: Source,
    out: Path,
    scale: str | None = None,
    prevalence: float | None = None,
    uncalibrated: bool = False,
) -> None:
    if out.is_file() and not is_stdout(out):
        with out.open("rb") as present:
            if (start := present.read(50)) and not start.startswith(HEADERS):
                raise InputError(f"{out} exists and holds no predictions. Choose another --out.")
    model = load_model(model_file)
    used = [*model.combined.covariates] if model.combined else []
    new = read_new(model, source, scale, used)
    described = sample_table(source, new, used)
    calls = call_samples(model, new, prevalence, uncalibrated, described)
    write_tsv(out, calls.table, digits=10, through=True)
    for note in calls.notes:
        print(f"Warning: {note}", file=sys.stderr)
    said = calls.table.get("risk_group", pd.Series(dtype=object)) + " risk"
    if model.outcome != "survival":
        said = (
            calls.table["prediction"]
            .astype(object)
            .mask(calls.called & (model.outcome == "value"), "predicted")
        )
    counts = said.fillna(
        "without a " + ("class" if model.outcome == "classes" else "prediction")
    ).value_counts()
    if not is_stdout(out):
        print(f"Wrote {out}: " + ", ".join(f"{count} {name}" for name, count in counts.items()))


def calibrate_file(
    model_file: Path, source: Source, label: str | None, out: Path, scale: str | None = None
) -> None:
    from genequorum.cohort.labels import class_numbers
    from genequorum.cohort.patients import column
    from genequorum.model.bridge import bridge

    model = load_model(model_file)
    if out.exists() and (out.samefile(model_file) or b'"called_right"' not in out.read_bytes()):
        raise InputError(
            f"{out} exists, and only a calibrated model is replaced. Choose another --out."
        )
    if model.outcome == "classes" and not (source.samples and label):
        raise InputError(
            "A model of classes is calibrated on labelled samples: give --samples and --label."
        )
    used = [label] if label and model.outcome == "classes" else []
    new = read_new(model, source, scale, used)
    labels = np.zeros(new.values.shape[1], np.int64)
    table = sample_table(source, new, used) if used else None
    if label and table is not None:
        written = column(table, label, str(source.samples))
        labels = class_numbers(written.reindex(new.values.columns, fill_value=""), model.classes)
    calibrated = bridge(model, new, labels)
    write_text(out, calibrated.model_dump_json(indent=1) + "\n")
    assert calibrated.bridging
    print(textwrap.fill(bridging_text(calibrated.bridging), 96))
    print(f"Wrote {out}. Its `card` has the equation for the new platform.")
