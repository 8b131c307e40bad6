"""Test frozen models on a cohort that took no part in training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequorum.classes.outcome import Classes
from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.evaluate.intervals import floor_of, wilson
from genequorum.model.frozen import FrozenModel
from genequorum.model.predict import call_samples
from genequorum.names import name_key
from genequorum.normalise.run import normalise
from genequorum.outcome import Prediction
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.groups import identical
from genequorum.splits.missing import with_medians
from genequorum.splits.scaling import standardised
from genequorum.study.data import NormaliseSettings

# Unlike `S1`, these name one sample or person the world over.
GLOBAL_ID = r"TCGA-\w\w-\w{4}|GSM\d+|[SED]RR\d+"
COLUMNS = (
    "cohort metric value low high samples majority_rate "
    "genes_found genes_missing shared_samples_left_out alignment procedure"
)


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


@dataclass(frozen=True)
class ExternalTest:
    cohort: str
    procedure: str
    alignment: str
    """The procedure in words, or why it could not be run."""
    samples: pd.DataFrame
    outcome: Classes
    prediction: Prediction | None
    genes: pd.Series
    """By symbol, whether the cohort has each panel gene."""
    shared: int

    def rows(self) -> Iterator[dict]:
        patients = pd.factorize(self.samples["patient"])[0]
        scores = self.outcome.metrics(self.prediction) if self.prediction else {"auc": np.nan}
        # Standardising assumes the training class shares, so its calls would mislead.
        for metric in scores if self.procedure == "frozen" else ["auc"]:
            value, size = float(scores[metric]), self.outcome.effective_size(metric, patients)
            row = (
                *(self.cohort, metric, value, *wilson(value, size, floor_of(metric))),
                *(len(patients), self.outcome.priors.max()),
                f"{self.genes.sum()} of {len(self.genes)}",
                ";".join(self.genes.index[~self.genes]),
                *(self.shared, self.alignment, self.procedure),
            )
            yield dict(zip(COLUMNS.split(), row, strict=True))


def standardised_within(
    cohort: Cohort, settings: NormaliseSettings, frozen: FrozenModel
) -> np.ndarray:
    """The panel genes, given the training data's means and deviations."""
    normalised, scaling = normalise(cohort, settings), frozen.model().scaling
    symbols = [gene.symbol for gene in frozen.genes]
    rows = locate_genes(frozen.ids, symbols, normalised.genes["gene"], normalised.genes["symbol"])
    z_scores = standardised(with_medians(normalised.matrix[rows])) * (rows >= 0)[:, None]
    return scaling.mean[:, None] + scaling.deviation[:, None] * z_scores


def external_tests(
    name: str,
    cohort: Cohort,
    settings: NormaliseSettings,
    training: Cohort,
    frozen: FrozenModel,
    positive: int | None,
) -> Iterator[ExternalTest]:
    """None unless the cohort has each of the model's classes."""
    samples, shared = cohort.samples, seen_in_training(cohort, training)
    labels = pd.Index(map(name_key, frozen.classes)).get_indexer(samples["class"].map(name_key))
    used = np.flatnonzero((labels >= 0) & ~shared & (samples["replicate"] == "").to_numpy())
    if len(np.unique(labels[used])) < len(frozen.classes):
        return
    symbols = [gene.symbol for gene in frozen.genes]
    rows = locate_genes(frozen.ids, symbols, cohort.genes.index, cohort.genes["symbol"])
    about = (pd.Series(rows >= 0, symbols, dtype=bool), int((shared & (labels >= 0)).sum()))

    def test(procedure: str, words: str, own: np.ndarray, found: Prediction | None) -> ExternalTest:
        outcome = Classes(labels[own], np.array(frozen.classes), positive)
        return ExternalTest(name, procedure, words, samples.iloc[own], outcome, found, *about)

    table = pd.DataFrame(cohort.values[:, used], cohort.genes.index, samples.index[used])
    try:
        calls = call_samples(frozen, table, cohort.genes["symbol"], "The cohort")
    except InputError as refusal:
        yield test("frozen", f"`predict` stops: {refusal}", used, None)
        if (rows >= 0).any():
            values = standardised_within(cohort, settings, frozen)[:, used]
            words = "needs the whole cohort: each gene is standardised within it"
            yield test("standardised", words, used, frozen.model().predict(values))
        return
    called = Prediction(*(own[calls.called] for own in calls.prediction))
    strays = f"; {(~calls.called).sum()} got no class" * (not calls.called.all())
    yield test("frozen", f"as `predict` applies it{strays}", used[calls.called], called)
