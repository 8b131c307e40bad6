"""Test frozen models on a cohort that took no part in training."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.evaluate.intervals import effective_size, wilson
from genequorum.evaluate.metrics import score
from genequorum.model.format import FrozenModel
from genequorum.model.predict import distances, panel_values
from genequorum.names import name_key
from genequorum.normalise.run import Normalised, normalise
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.groups import identical
from genequorum.splits.training import Scaling, impute
from genequorum.study.data import NormaliseSettings

REPORTED = ("auc", "accuracy", "balanced_accuracy")
# Unlike `S1`, these name one sample or person the world over.
GLOBAL_ID = r"TCGA-\w\w-\w{4}|GSM\d+|[SED]RR\d+"
COLUMNS = (
    "cohort recipe comparison metric value low high samples majority_rate "
    "genes_found genes_missing shared_samples_left_out alignment"
)
FROZEN = "the model's frozen normalisation"
ALIGNED = "each gene standardised within the outside cohort; absent genes at the training mean"


def seen_in_training(outside: Cohort, training: Cohort) -> np.ndarray:
    """Outside samples that share a public id, or their values, with a training sample."""

    def public_ids(cohort: Cohort) -> pd.Series:
        names = cohort.samples.index + " " + cohort.samples["patient"]
        return pd.Series(names).str.upper().str.findall(GLOBAL_ID)

    known = set(public_ids(training).explode().dropna())
    shared = public_ids(outside).map(lambda own: not known.isdisjoint(own)).to_numpy(dtype=bool)
    ours, theirs = training.genes, outside.genes
    rows = locate_genes(ours.index, ours["symbol"], theirs.index, theirs["symbol"])
    if len(common := np.flatnonzero(rows >= 0)[:1000]):
        copies = np.isin(
            identical(outside.values[rows[common]]), identical(training.values[common])
        )
        return shared | copies
    return shared


class Outside:
    def __init__(self, cohort: Cohort, settings: NormaliseSettings, training: Cohort) -> None:
        self.cohort, self.settings = cohort, settings
        self.shared = seen_in_training(cohort, training)

    @cached_property
    def normalised(self) -> Normalised:
        return normalise(self.cohort, self.settings)

    def on_training_scale(self, model: FrozenModel) -> tuple[np.ndarray, np.ndarray, str]:
        """The panel's values, which of its genes were found, and how scales were aligned."""
        cohort, scaling = self.cohort, model.panel().scaling
        try:
            values = panel_values(model, cohort.values, cohort.genes, cohort.samples.index, "")
            values = np.where(np.isnan(values), scaling.mean[:, None], values)
            # Only counts carry over between platforms; on an array, the very probes must be there.
            same = model.normalisation.scale == "counts" or {*model.ids} <= {*cohort.genes.index}
            if same and np.median(distances(model, values)) <= model.farthest:
                return values, np.ones(len(values), dtype=bool), FROZEN
        except InputError:
            pass  # another platform
        genes = self.normalised.genes
        symbols = [gene.symbol for gene in model.genes]
        rows = locate_genes(model.ids, symbols, genes["gene"], genes["symbol"])
        own = self.normalised.matrix[rows]
        own, _ = impute(own, own[:, :0], "median")
        z_scores = Scaling.fit(own).apply(own) * (rows >= 0)[:, None]
        return scaling.mean[:, None] + scaling.deviation[:, None] * z_scores, rows >= 0, ALIGNED

    def test(self, model: FrozenModel) -> list[dict]:
        """A row for each metric; none unless the cohort has each of the model's classes."""
        samples = self.cohort.samples
        labels = pd.Index(map(name_key, model.classes)).get_indexer(samples["class"].map(name_key))
        used = (labels >= 0) & ~self.shared & (samples["replicate"] == "").to_numpy()
        if len(np.unique(labels[used])) < len(model.classes):
            return []
        values, found, alignment = self.on_training_scale(model)
        probabilities = model.panel().probabilities(values[:, used])
        scores = score(probabilities, probabilities.argmax(axis=1), labels[used], None)
        patients = samples["patient"][used].groupby(labels[used]).nunique().to_numpy()
        context = {
            "samples": used.sum(),
            "majority_rate": np.bincount(labels[used]).max() / used.sum(),
            "genes_found": f"{found.sum()} of {len(found)}",
            "genes_missing": ";".join(
                g.symbol for g, at in zip(model.genes, found, strict=True) if not at
            ),
            "shared_samples_left_out": (self.shared & (labels >= 0)).sum(),
            "alignment": alignment,
        }
        rows = []
        for metric in REPORTED:
            value = float(scores[metric]) if found.any() else np.nan
            low, high = wilson(value, effective_size(metric, patients, None))
            rows.append({"metric": metric, "value": value, "low": low, "high": high} | context)
        return rows


def validation_table(
    cohorts: Mapping[str, Outside], models: Mapping[tuple[str, str], FrozenModel]
) -> pd.DataFrame:
    rows = [
        {"cohort": name, "recipe": recipe, "comparison": comparison} | row
        for name, outside in cohorts.items()
        for (recipe, comparison), model in models.items()
        for row in outside.test(model)
    ]
    return pd.DataFrame(rows, columns=COLUMNS.split())
