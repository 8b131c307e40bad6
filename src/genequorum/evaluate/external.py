"""Test frozen models on a cohort that took no part in training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genequorum.classes.outcome import Classes
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.labels import class_numbers
from genequorum.errors import InputError
from genequorum.evaluate.intervals import floor_of, wilson
from genequorum.model.bridge import for_input, shifted
from genequorum.model.frozen import FrozenModel
from genequorum.model.inputs import ForeignInputError, NewSamples, model_values
from genequorum.model.predict import call_samples
from genequorum.normalise.scale import choose_scale
from genequorum.outcome import Prediction
from genequorum.seeds import stream
from genequorum.source.barcodes import barcodes_of
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.groups import identical
from genequorum.study.data import NormaliseSettings

# Unlike `S1`, these name one sample the world over.
ACCESSION = r"GSM\d+|[SED]RR\d+"
COLUMNS = (
    "cohort metric value low high samples majority_rate "
    "genes_found genes_missing shared_samples_left_out alignment procedure"
)
BRIDGING_SAMPLES = 3  # of each class
DRAWS = 50


def seen_in_training(external: Cohort, training: Cohort) -> np.ndarray:
    """External samples that share a public id, or their values, with a training sample."""

    def public_ids(cohort: Cohort) -> pd.Series:
        patients = cohort.samples["patient"]
        barcodes = barcodes_of(cohort.samples.assign(barcode=patients))["patient"]
        found = (cohort.samples.index + " " + patients).str.upper().str.findall(ACCESSION)
        return found + barcodes.map(str.split)

    known = set(public_ids(training).explode().dropna())
    shared = public_ids(external).map(lambda own: not known.isdisjoint(own)).to_numpy(dtype=bool)
    ours, theirs = training.genes, external.genes
    rows = locate_genes(ours.index, ours["symbol"], theirs.index, theirs["symbol"])
    if len(common := np.flatnonzero(rows >= 0)[:1000]):
        copies = np.isin(
            identical(external.values[rows[common]]), identical(training.values[common])
        )
        return shared | copies
    return shared


@dataclass(frozen=True)
class ExternalTest:
    """One frozen model on the samples of one cohort that it never saw."""

    name: str
    frozen: FrozenModel
    new: NewSamples
    samples: pd.DataFrame
    outcome: Classes
    shared: int

    @classmethod
    def of(
        cls,
        name: str,
        cohort: Cohort,
        settings: NormaliseSettings,
        training: Cohort,
        frozen: FrozenModel,
        positive: int | None,
    ) -> Self | None:
        """None unless the cohort has each of the model's classes."""
        samples, shared = cohort.samples, seen_in_training(cohort, training)
        labels = class_numbers(samples["class"], frozen.classes)
        used = np.flatnonzero((labels >= 0) & ~shared & (samples["replicate"] == "").to_numpy())
        if len(np.unique(labels[used])) < len(frozen.classes):
            return None
        table = pd.DataFrame(cohort.values[:, used], cohort.genes.index, samples.index[used])
        scale = choose_scale(cohort, settings).scale.replace("as_is", "log2")
        new = NewSamples.of(table, cohort.genes["symbol"], scale, "The cohort")
        outcome, left_out = (
            Classes(labels[used], np.array(frozen.classes), positive),
            shared & (labels >= 0),
        )
        return cls(name, frozen, new, samples.iloc[used], outcome, int(left_out.sum()))

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, samples=self.samples[samples], outcome=self.outcome.take(samples))

    def rows(self, procedure: str, words: str, scores: dict) -> Iterator[dict]:
        patients, found = (
            pd.factorize(self.samples["patient"])[0],
            self.new.rows_of(self.frozen) >= 0,
        )
        missing = ";".join(np.array(self.frozen.symbols, str)[~found])
        for metric, value in scores.items():
            bounds = wilson(
                float(value), self.outcome.effective_size(metric, patients), floor_of(metric)
            )
            row = (
                *(
                    self.name,
                    metric,
                    float(value),
                    *bounds,
                    len(patients),
                    self.outcome.priors.max(),
                ),
                *(f"{found.sum()} of {len(found)}", missing, self.shared, words, procedure),
            )
            yield dict(zip(COLUMNS.split(), row, strict=True))

    def as_frozen(self) -> tuple[list[dict], Self, Prediction | None]:
        """The scores of what `predict` gives, with the samples that it calls, and its calls."""
        words = f"as `predict --scale {self.new.scale}` applies it"
        try:
            calls = call_samples(self.frozen, self.new)
        except ForeignInputError:
            calls = call_samples(self.frozen, self.new, uncalibrated=True)
            words = f"`predict` stops and asks for `calibrate`; this is {words} with --uncalibrated"
        except InputError as refusal:
            return (
                [*self.rows("frozen", f"`predict` stops: {refusal}", {"auc": np.nan})],
                self,
                None,
            )
        called, prediction = (
            self.take(calls.called),
            Prediction(*(own[calls.called] for own in calls.prediction)),
        )
        words += f"; {(~calls.called).sum()} got no class" * (not calls.called.all())
        return (
            [*called.rows("frozen", words, called.outcome.metrics(prediction))],
            called,
            prediction,
        )

    def bridged(self, seed: int) -> list[dict]:
        """The mean over draws of a few bridging samples, each tested on the other patients."""
        try:
            model = for_input(self.frozen, self.new)
            values, reasons = model_values(model, self.new)
        except InputError:
            return []  # `calibrate` would stop too, for the reason that `predict` gives
        own, values, scores = self.take(reasons == ""), values[:, reasons == ""], []
        labels, patients = own.outcome.labels, own.samples["patient"].to_numpy()
        rng, classes = stream(seed, "bridging", self.name), range(len(model.classes))
        for _ in range(DRAWS):
            by_class = (rng.permutation(np.flatnonzero(labels == label)) for label in classes)
            drawn = np.concatenate([members[:BRIDGING_SAMPLES] for members in by_class])
            rest = np.flatnonzero(~np.isin(patients, patients[drawn]))
            if len(np.unique(labels[rest])) == len(classes):
                moved = shifted(model, values[:, drawn], labels[drawn]).model()
                scores.append(own.outcome.take(rest).metrics(moved.predict(values[:, rest])))
        words = f"needs labels: after `calibrate` on {BRIDGING_SAMPLES} samples of each class"
        return [*own.rows("bridged", words, pd.DataFrame(scores, dtype=float).mean().to_dict())]
