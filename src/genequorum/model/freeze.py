"""Fit the delivered panel on all samples, and keep all that prediction needs."""

from typing import Any

import numpy as np
import pandas as pd

from genequorum.artifacts import read_json
from genequorum.cohort.cohort import Cohort
from genequorum.evaluate.calibration import fit_slope
from genequorum.evaluate.estimates import UNCALIBRATED
from genequorum.evaluate.tuning import fit_model
from genequorum.evidence.findings import Findings
from genequorum.model.card import write_card
from genequorum.model.format import FORMAT, FrozenModel, pack
from genequorum.normalise.scale import detect_scale
from genequorum.provenance import versions
from genequorum.seeds import derive_seed
from genequorum.splits.design import ALL_SAMPLES

REPORTED = ("auc", "accuracy", "balanced_accuracy")
NEAREST_LIMIT = 3.0


def freeze(
    findings: Findings,
    verdict: pd.Series,
    study: str,
    cohort: Cohort,
    seed: int,
    provenance: dict[str, Any],
) -> FrozenModel:
    data, panel = findings.data, findings.panels[ALL_SAMPLES]
    own_seed = derive_seed(seed, "panel", ALL_SAMPLES)
    model = fit_model(data, panel.genes, findings.recipe.final, panel.tuning, own_seed)
    held_out = findings.predictions["held_out"]
    slope = fit_slope(held_out.scores[held_out.row(UNCALIBRATED)], held_out.labels, model.offsets)
    distances = np.sqrt(
        (model.standardise(data.values) ** 2).sum(axis=1) / max(len(panel.genes), 1)
    )

    metrics = pd.read_parquet(findings.folder / "tables" / "metrics.parquet")
    scores = metrics.query("estimate == 'held_out' and model == 'panel' and metric in @REPORTED")
    genes = findings.genes.iloc[panel.genes][["gene", "symbol"]]
    symbols = pd.read_parquet(findings.normalised / "genes.parquet").set_index("gene")["symbol"]
    normalisation = read_json(findings.normalised / "frozen.json")
    record = read_json(findings.normalised / "normalisation.json")
    matrix = np.load(findings.normalised / "matrix.npy", mmap_mode="r")
    samples = dict(zip(findings.classes, np.bincount(data.labels).tolist(), strict=True))
    frozen = FrozenModel(
        format=FORMAT,
        study=study,
        classes=findings.classes,
        other_classes=[name for name in cohort.classes if name not in findings.classes],
        verdict=verdict["verdict"],
        verdict_sentence=verdict["sentence"],
        held_out=scores.set_index("metric")[["value", "low", "high"]].to_dict("index"),
        genes=genes.assign(mean=model.scaling.mean, deviation=model.scaling.deviation).to_dict(
            "records"
        ),
        learner=pack(model.learner),
        slope=slope,
        offsets=model.offsets.tolist(),
        farthest=round(max(NEAREST_LIMIT, 1.5 * float(np.quantile(distances, 0.99))), 1),
        accepts_missing=bool(np.isnan(matrix[findings.design.genes[panel.genes]]).any()),
        provenance=provenance | {"samples": samples, "versions": versions() | record["versions"]},
        scale_detected=detect_scale(cohort.values).scale == record["scale"],
        normalisation=normalisation,
        normalisation_symbols=symbols.reindex(normalisation["genes"], fill_value="").tolist(),
    )
    return frozen.model_copy(update={"card": write_card(frozen)})
