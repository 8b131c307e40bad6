"""Is there any signal in the cohort? Refit a fast model on labels permuted by patient."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from genequorum.seeds import stream
from genequorum.splits.design import fold_masks
from genequorum.splits.folds import class_counts, draw_folds
from genequorum.splits.training import Scaling, Training

SCREEN_SIZES = (3, 10, 40)  # averaged, so that sparse and diffuse signals both count
FOLDS = 5
BATCH = 100
ENOUGH_AS_GOOD = 30  # Besag and Clifford's stopping rule: by then the p-value is plainly large


class Shuffler:
    """Permutes labels among whole patients, or within a patient who has several classes.

    Either way a label stays within its batch.
    """

    def __init__(self, labels: np.ndarray, groups: np.ndarray, batches: np.ndarray) -> None:
        member, counts = class_counts(labels, groups)
        mixed = ((counts > 0).sum(axis=1) > 1)[member]
        # A unit takes one label: a whole patient, or one sample of a mixed patient.
        _, first, self.unit = np.unique(
            np.where(mixed, len(counts) + np.arange(len(labels)), member),
            return_index=True,
            return_inverse=True,
        )
        spans = class_counts(batches, self.unit)[1] > 0
        keys = np.column_stack([np.where(mixed, member, -1)[first], spans])
        self.blocks = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        self.labels = labels[first]

    @property
    def can_move(self) -> bool:
        return bool(((class_counts(self.labels, self.blocks)[1] > 0).sum(axis=1) > 1).any())

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        shuffled = np.empty_like(self.labels)
        at_random = np.lexsort((rng.random(len(self.blocks)), self.blocks))
        shuffled[np.argsort(self.blocks, kind="stable")] = self.labels[at_random]
        return shuffled[self.unit]


def screen_and_ridge(known: np.ndarray, unknown: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Scores (labellings x test samples x classes) for each labelling's class indicators."""
    labellings, samples, n_classes = members.shape
    shares = members.mean(axis=1, keepdims=True)
    targets = members - shares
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
    """Cross-validated AUC for many labellings at once, on folds that no label has shaped."""

    def __init__(self, data: Training, impute: str, seed: int) -> None:
        self.data, self.impute = data, impute
        blind = np.zeros_like(data.labels)
        # Small cohorts need the steadier estimate, and can afford it.
        repeats = 3 if len(blind) < 150 else 1
        self.tests = fold_masks(draw_folds(blind, data.groups, FOLDS, repeats, seed))

    def auc(self, labellings: np.ndarray) -> np.ndarray:
        members = np.eye(self.data.n_classes, dtype=np.float32)[labellings]
        wins, pairs = np.zeros((2, len(labellings), self.data.n_classes))
        for test in self.tests:
            training, unknown = self.data.hold_out(test, self.impute)
            scaling = Scaling.fit(training.values)
            known, unknown = scaling.apply(training.values), scaling.apply(unknown)
            for start in range(0, len(labellings), BATCH):
                rows = slice(start, start + BATCH)
                scores = screen_and_ridge(known, unknown, members[rows][:, ~test])
                truth = members[rows][:, test]
                inside = truth.sum(axis=1, dtype=np.float64)
                ranks = (rankdata(scores, axis=1) * truth).sum(axis=1)
                wins[rows] += ranks - inside * (inside + 1) / 2
                pairs[rows] += inside * (test.sum() - inside)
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
    data: Training, batches: np.ndarray, permutations: int, impute: str, seed: int
) -> PermutationTest:
    model, shuffler = FastModel(data, impute, seed), Shuffler(data.labels, data.groups, batches)
    rng = stream(seed, "permutations")
    first = min(BATCH - 1, permutations)
    observed, *null = model.auc(
        np.array([data.labels, *(shuffler.draw(rng) for _ in range(first))])
    )
    as_good = np.array(null) >= observed - 1e-6
    if as_good.sum() < ENOUGH_AS_GOOD and permutations > first:
        more = model.auc(np.array([shuffler.draw(rng) for _ in range(permutations - first)]))
        as_good = np.concatenate([as_good, more >= observed - 1e-6])
    p_value = (1 + as_good.sum()) / (1 + len(as_good))
    return PermutationTest(float(observed), float(p_value), len(as_good), shuffler.can_move)
