"""From a model file and an expression file to a table of predictions."""

import sys
from pathlib import Path

from genequorum.artifacts import write_tsv
from genequorum.errors import InputError
from genequorum.model.frozen import load_model
from genequorum.model.predict import call_samples
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

HEADER = b"sample\tprediction\tp_"


def predict_file(model_file: Path, expression: Path, genes: Path | None, out: Path) -> None:
    for path in filter(None, (expression, genes)):
        if not path.exists():
            raise InputError(f"{path}: no such file.")
    if out.is_file():
        with out.open("rb") as present:
            if present.read(len(HEADER)) not in (HEADER, b""):
                raise InputError(f"{out} exists and holds no predictions. Choose another --out.")
    model = load_model(model_file)
    features = {*model.normalisation.genes, *filter(None, model.normalisation_symbols)}
    dataset = read_source(Source(expression=expression, genes=genes), Services(), features=features)
    calls = call_samples(model, dataset.values, dataset.genes["symbol"], str(expression))
    write_tsv(out, calls.table, digits=10, through=True)
    for note in [*calls.notes, *(f"Left out {s}: {why}." for s, why in dataset.dropped.items())]:
        print(f"Warning: {note}", file=sys.stderr)
    counts = calls.table["prediction"].fillna("without a class").value_counts()
    if not out.samefile("/dev/stdout"):
        print(f"Wrote {out}: " + ", ".join(f"{count} {name}" for name, count in counts.items()))
