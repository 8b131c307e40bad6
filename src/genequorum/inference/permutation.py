"""Is there any signal in the cohort? Refit a fast model on labels permuted by patient."""

from dataclasses import dataclass

import numpy as np

from genequorum.outcome import concordance
from genequorum.seeds import stream
from genequorum.splits.cohorts import are_several, standardised_in
from genequorum.splits.folds import class_counts, draw_folds, fold_masks
from genequorum.splits.missing import FEWEST_GAPS, fill, typical_values
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling, centred_within

SCREEN_SIZES = (3, 10, 40)  # averaged, so that sparse and diffuse signals both count
FOLDS = 5
BATCH = 100
ENOUGH_AS_GOOD = 30  # Besag and Clifford's stopping rule: by then the p-value is plainly large


def varies(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group, numbered from 0, whether it holds more than one label."""
    return np.bincount(np.unique([groups, labels], axis=1)[0]) > 1


class Shuffler:
    """Permutes outcomes among whole patients, or within a patient who has several.

    Either way an outcome stays within its cohort and batch.
    """

    def __init__(self, samples: Samples, batches: np.ndarray) -> None:
        labels = np.unique(samples.outcome.targets, axis=0, return_inverse=True)[1].ravel()
        member = np.unique(samples.groups, return_inverse=True)[1]
        mixed = varies(labels, member)[member]
        # A unit takes one label: a whole patient, or one sample of a mixed patient.
        _, first, self.unit = np.unique(
            np.where(mixed, len(labels) + np.arange(len(labels)), member),
            return_index=True,
            return_inverse=True,
        )
        spans = class_counts(batches, self.unit)[1] > 0
        keys = np.column_stack([np.where(mixed, member, -1)[first], spans, samples.cohorts[first]])
        self.blocks = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        self.first, self.labels = first, labels[first]

    @property
    def can_move(self) -> bool:
        return bool(varies(self.labels, self.blocks).any())

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """For each sample, the sample whose outcome it takes."""
        shuffled = np.empty_like(self.first)
        at_random = np.lexsort((rng.random(len(self.blocks)), self.blocks))
        shuffled[np.argsort(self.blocks, kind="stable")] = self.first[at_random]
        return shuffled[self.unit]


def screen_and_ridge(
    known: np.ndarray, unknown: np.ndarray, members: np.ndarray, cohorts: np.ndarray
) -> np.ndarray:
    """Scores (labellings x test samples x targets) for each labelling's targets."""
    labellings, samples, n_classes = members.shape
    shares = np.abs(members).mean(axis=1, keepdims=True)
    targets = centred_within(members.swapaxes(1, 2), cohorts).swapaxes(1, 2)
    # With two classes, the second says nothing new.
    contrasts = (targets / np.sqrt(shares + 1e-9))[..., : 1 if n_classes == 2 else n_classes]
    sums = contrasts.transpose(0, 2, 1).reshape(-1, samples) @ known.T
    strength = (sums**2).reshape(labellings, -1, len(known)).sum(axis=1)
    most = min(max(SCREEN_SIZES), len(known))
    top = np.argpartition(strength, -most, axis=1)[:, -most:]
    top = np.take_along_axis(top, np.argsort(-np.take_along_axis(strength, top, 1), axis=1), 1)

    chosen = known[top]
    gram, pull = chosen @ chosen.transpose(0, 2, 1) / samples, chosen @ targets / samples
    weights = np.zeros_like(pull)
    for size in np.minimum(SCREEN_SIZES, most):
        penalised = gram[:, :size, :size] + np.eye(size, dtype=gram.dtype)
        weights[:, :size] += np.linalg.solve(penalised, pull[:, :size])
    return unknown[top].transpose(0, 2, 1) @ weights


class FastModel:
    """Cross-validated concordance for many orders of the outcomes, on folds blind to them."""

    def __init__(self, samples: Samples, seed: int) -> None:
        self.values, self.outcome = samples.values, samples.outcome
        # Whether a gene was detected is a feature too. A fill that read outcomes could not be.
        self.gappy = np.flatnonzero(np.isnan(self.values.sum(axis=1)))
        if len(self.gappy):
            gaps = np.isnan(self.values[self.gappy])
            self.values = np.vstack([self.values, gaps[gaps.sum(axis=1) >= FEWEST_GAPS]])
        if are_several(samples.cohorts):
            # No outcome is read, so the test stays exact although all samples take part.
            self.values = standardised_in(self.values, samples.cohorts)
        # Small cohorts need the steadier estimate, and can afford it.
        repeats = 3 if len(samples) < 150 else 1
        blind = 0 * samples.cohorts
        self.tests = fold_masks(draw_folds(blind, samples.groups, FOLDS, repeats, seed))

    def prepared(self, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known, unknown = self.values.compress(~test, axis=1), self.values.compress(test, axis=1)
        medians = typical_values(known[self.gappy])
        for values in (known, unknown):
            values[self.gappy] = fill(values[self.gappy], medians)
        scaling = Scaling.fit(known)
        return scaling.apply(known), scaling.apply(unknown)

    def auc(self, orders: np.ndarray) -> np.ndarray:
        targets, cohorts = self.outcome.targets, self.outcome.cohorts
        totals = np.zeros((2, len(orders), targets.shape[1]))
        for test in self.tests:
            known, unknown = self.prepared(test)
            for rows in (slice(start, start + BATCH) for start in range(0, len(orders), BATCH)):
                scores = screen_and_ridge(
                    known, unknown, targets[orders[rows][:, ~test]], cohorts[~test]
                )
                totals[:, rows] += concordance(self.outcome, scores, orders[rows][:, test])
        wins, pairs = totals
        # Half a win in one more pair leaves a class without pairs at 0.5.
        return ((wins + 0.5e-6) / (pairs + 1e-6)).mean(axis=1)


@dataclass(frozen=True)
class PermutationTest:
    auc: float
    p_value: float
    permutations: int
    testable: bool
    """False when no label can move, as when each batch holds one class."""


def permutation_test(
    samples: Samples, batches: np.ndarray, permutations: int, seed: int
) -> PermutationTest:
    model, shuffler = FastModel(samples, seed), Shuffler(samples, batches)
    rng = stream(seed, "permutations")
    first = min(BATCH - 1, permutations)
    observed, *null = model.auc(
        np.array([np.arange(len(samples)), *(shuffler.draw(rng) for _ in range(first))])
    )
    as_good = np.array(null) >= observed - 1e-6
    if as_good.sum() < ENOUGH_AS_GOOD and permutations > first:
        more = model.auc(np.array([shuffler.draw(rng) for _ in range(permutations - first)]))
        as_good = np.concatenate([as_good, more >= observed - 1e-6])
    p_value = (1 + as_good.sum()) / (1 + len(as_good))
    return PermutationTest(float(observed), float(p_value), len(as_good), shuffler.can_move)
