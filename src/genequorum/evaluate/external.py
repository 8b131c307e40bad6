"""Test frozen models on a cohort that took no part in training."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from genequorum.classes.outcome import Classes
from genequorum.cohort.cohort import Cohort
from genequorum.cohort.labels import class_numbers
from genequorum.cohort.outcomes import in_unit, same_unit
from genequorum.cohort.overlap import seen_before
from genequorum.errors import InputError
from genequorum.evaluate.intervals import lone_intervals
from genequorum.model.bridge import FEWEST_UNLABELLED, for_input, shifted
from genequorum.model.frozen import FrozenModel
from genequorum.model.inputs import ForeignInputError, NewSamples, model_values
from genequorum.model.predict import call_samples
from genequorum.normalise.scale import choose_scale
from genequorum.outcome import BRIDGING_DRAWS, BRIDGING_SAMPLES, Outcome, Prediction
from genequorum.outcomes.build import outcome_of
from genequorum.seeds import stream
from genequorum.study.data import NormaliseSettings

COLUMNS = (
    "cohort metric value low high samples majority_rate "
    "genes_found genes_missing shared_samples_left_out alignment procedure"
)


@dataclass(frozen=True)
class ExternalTest:
    """One frozen model on the samples of one cohort that it never saw."""

    name: str
    frozen: FrozenModel
    new: NewSamples
    samples: pd.DataFrame
    outcome: Outcome
    shared: int
    seed: int
    skipped: str
    """The metrics whose names hold this cannot be compared."""

    @classmethod
    def of(
        cls,
        name: str,
        cohort: Cohort,
        settings: NormaliseSettings,
        training: Cohort,
        frozen: FrozenModel,
        positive: int | None,
        seed: int,
    ) -> Self | None:
        """None unless the cohort has each of the model's classes."""
        shared = np.any([seen_before(cohort, part) for part in training.each()], axis=0)
        units = (cohort.provenance["time_unit"], training.provenance["time_unit"])
        samples = in_unit(cohort.samples, *units)
        labels = class_numbers(samples["class"], frozen.classes)
        used = np.flatnonzero((labels >= 0) & ~shared & (samples["replicate"] == "").to_numpy())
        if len(np.unique(labels[used])) < (
            len(frozen.classes) if frozen.outcome == "classes" else 1
        ):
            return None
        table = pd.DataFrame(cohort.values[:, used], cohort.genes.index, samples.index[used], float)
        scale = choose_scale(cohort, settings).scale.replace("as_is", "log2")
        absent = np.zeros(cohort.values.shape, bool)
        absent[*cohort.undetected.T] = True
        undetected = pd.DataFrame(absent[:, used], table.index, table.columns)
        new = NewSamples.of(table, cohort.genes["symbol"], scale, "The cohort", undetected)
        samples = samples.iloc[used].assign(**{"class": np.array(frozen.classes)[labels[used]]})
        outcome = outcome_of(samples, 0 * used, frozen.classes, frozen.horizons)
        if isinstance(outcome, Classes):
            outcome = replace(outcome, positive=positive)
        timed = (
            "time" not in samples
            or all(units)
            or same_unit(samples["time"], training.samples["time"])
        )
        left_out = int((shared & (labels >= 0)).sum())
        return cls(name, frozen, new, samples, outcome, left_out, seed, "?" if timed else "_at_")

    def take(self, samples: np.ndarray) -> Self:
        return replace(self, samples=self.samples[samples], outcome=self.outcome.take(samples))

    def rows(
        self, procedure: str, words: str, scores: dict, prediction: Prediction | None
    ) -> list[dict]:
        patients, found = (
            pd.factorize(self.samples["patient"])[0],
            self.new.rows_of(self.frozen) >= 0,
        )
        scores = {
            name: np.array(own, float) for name, own in scores.items() if self.skipped not in name
        }
        bounds = dict.fromkeys(scores, np.full(2, np.nan))
        if prediction:
            bounds = lone_intervals(scores, self.outcome, prediction, patients, self.seed)
        largest = np.bincount(self.outcome.strata).max() / len(patients)
        about = (
            *(len(patients), largest if self.outcome.kind == "classes" else np.nan),
            *(
                f"{found.sum()} of {len(found)}",
                ";".join(np.array(self.frozen.symbols, str)[~found]),
            ),
            *(self.shared, words, procedure),
        )
        rows = (
            (self.name, name, float(own), *bounds[name], *about) for name, own in scores.items()
        )
        return [dict(zip(COLUMNS.split(), row, strict=True)) for row in rows]

    def as_frozen(self) -> tuple[list[dict], Self, Prediction | None]:
        """The scores of what `predict` gives, with the samples that it calls, and its calls."""
        words = f"as `predict --scale {self.new.scale}` applies it"
        try:
            calls = call_samples(self.frozen, self.new)
        except ForeignInputError:
            calls = call_samples(self.frozen, self.new, uncalibrated=True)
            words = f"`predict` stops and asks for `calibrate`; this is {words} with --uncalibrated"
        except InputError as refusal:
            blank = {self.outcome.headline: np.nan}
            return self.rows("frozen", f"`predict` stops: {refusal}", blank, None), self, None
        called = self.take(calls.called)
        prediction = Prediction(*(own[calls.called] for own in calls.prediction))
        words += f"; {(~calls.called).sum()} got no call" * (not calls.called.all())
        return (
            called.rows("frozen", words, called.outcome.metrics(prediction), prediction),
            called,
            prediction,
        )

    def bridged(self) -> list[dict]:
        """The mean over draws of a few bridging samples, each tested on the other patients."""
        try:
            model = for_input(self.frozen, self.new)
            values, reasons = model_values(model, self.new)
        except InputError:
            return []  # `calibrate` would stop too, for the reason that `predict` gives
        own, values, scores = self.take(reasons == ""), values[:, reasons == ""], []
        if self.outcome.kind != "classes":
            if values.shape[1] < FEWEST_UNLABELLED:
                return []
            prediction = shifted(model, values, 0 * own.outcome.strata).model().predict(values)
            words = "needs the whole cohort, but no outcome: after `calibrate` on all its samples"
            return own.rows("bridged", words, own.outcome.metrics(prediction), prediction)
        labels, patients = own.outcome.strata, own.samples["patient"].to_numpy()
        rng, classes = stream(self.seed, "bridging", self.name), range(len(model.classes))
        for _ in range(BRIDGING_DRAWS):
            by_class = (rng.permutation(np.flatnonzero(labels == label)) for label in classes)
            drawn = np.concatenate([members[:BRIDGING_SAMPLES] for members in by_class])
            rest = np.flatnonzero(~np.isin(patients, patients[drawn]))
            if len(np.unique(labels[rest])) == len(classes):
                moved = shifted(model, values[:, drawn], labels[drawn]).model()
                scores.append(own.outcome.take(rest).metrics(moved.predict(values[:, rest])))
        words = f"needs labels: after `calibrate` on {BRIDGING_SAMPLES} samples of each class"
        means = pd.DataFrame(scores, dtype=float).mean().to_dict()
        return own.rows("bridged", words, means, model.model().predict(values))
