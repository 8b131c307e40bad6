"""From a model file and an expression file to a table of predictions, or to a calibrated model."""

import sys
import textwrap
from pathlib import Path

from genequorum.artifacts import is_stdout, write_text, write_tsv
from genequorum.errors import InputError
from genequorum.model.card import bridging_text
from genequorum.model.frozen import FrozenModel, load_model
from genequorum.model.inputs import NewSamples
from genequorum.model.predict import call_samples
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

HEADER = b"sample\tprediction\tp_"


def read_new(model: FrozenModel, source: Source, scale: str | None) -> NewSamples:
    for path in filter(None, (source.expression, source.samples, source.genes, source.transcripts)):
        if not path.exists():
            raise InputError(f"{path}: no such file.")
    known = model.normalisation.genes if model.normalisation else []
    features = {*model.ids, *model.symbols, *known, *model.normalisation_symbols} - {""}
    dataset = read_source(
        source.model_copy(update={"samples": None}), Services(), features=features
    )
    for sample, why in dataset.dropped.items():
        print(f"Warning: Left out {sample}: {why}.", file=sys.stderr)
    symbols = dataset.genes["symbol"]
    return NewSamples.of(dataset.values, symbols, scale, str(source.expression), dataset.undetected)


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
            if present.read(len(HEADER)) not in (HEADER, b""):
                raise InputError(f"{out} exists and holds no predictions. Choose another --out.")
    model = load_model(model_file)
    calls = call_samples(model, read_new(model, source, scale), prevalence, uncalibrated)
    write_tsv(out, calls.table, digits=10, through=True)
    for note in calls.notes:
        print(f"Warning: {note}", file=sys.stderr)
    counts = calls.table["prediction"].fillna("without a class").value_counts()
    if not is_stdout(out):
        print(f"Wrote {out}: " + ", ".join(f"{count} {name}" for name, count in counts.items()))


def calibrate_file(
    model_file: Path, source: Source, label: str, out: Path, scale: str | None = None
) -> None:
    from genequorum.cohort.labels import class_numbers
    from genequorum.cohort.patients import column
    from genequorum.model.bridge import bridge
    from genequorum.source.local.sample_ids import SampleTable

    model = load_model(model_file)
    if out.exists() and (out.samefile(model_file) or b'"called_right"' not in out.read_bytes()):
        raise InputError(
            f"{out} exists, and only a calibrated model is replaced. Choose another --out."
        )
    assert source.expression and source.samples
    new = read_new(model, source, scale)
    names = list(new.values.columns)
    pairing = SampleTable(source.samples).pair_with(names, source.expression, 0)
    written = column(pairing.samples, label, source.samples.name).set_axis(pairing.positions)
    labels = class_numbers(written.reindex(range(len(names)), fill_value=""), model.classes)
    calibrated = bridge(model, new, labels)
    write_text(out, calibrated.model_dump_json(indent=1) + "\n")
    assert calibrated.bridging
    print(textwrap.fill(bridging_text(calibrated.bridging), 96))
    print(f"Wrote {out}. Its `card` has the equation for the new platform.")
