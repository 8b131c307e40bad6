"""Is there any signal in the cohort? Refit a fast model on labels permuted by patient."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from genequorum.blocks import by_rows, row_blocks
from genequorum.outcome import concordance
from genequorum.seeds import stream
from genequorum.splits.cohorts import standardised_in
from genequorum.splits.folds import class_counts, draw_folds
from genequorum.splits.missing import FEWEST_GAPS, rows_with_gaps
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import centred_within

SCREEN_SIZES = (3, 10, 40)  # averaged, so that sparse and diffuse signals both count
FOLDS = 5
BATCH = 100
MOST_SUMS = 2**23  # held at once
ENOUGH_AS_GOOD = 30  # Besag and Clifford's stopping rule: by then the p-value is plainly large


def varies(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group, numbered from 0, whether it holds more than one label."""
    return np.bincount(np.unique([groups, labels], axis=1)[0]) > 1


class Shuffler:
    """Permutes outcomes among whole patients, or within a patient who has several.

    Times and values also differ between such patients, who therefore trade theirs too. Either way
    an outcome stays within its cohort and batch.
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
        alike: dict[tuple, list[np.ndarray]] = {}
        for patient in np.unique(member[mixed & (samples.outcome.kind != "classes")]):
            own = np.flatnonzero(member == patient)
            own = own[np.argsort(batches[own], kind="stable")]
            alike.setdefault((*samples.cohorts[own], *batches[own]), []).append(own)
        self.traders = [np.array(own) for own in alike.values()]

    @property
    def can_move(self) -> bool:
        return bool(varies(self.labels, self.blocks).any())

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """For each sample, the sample whose outcome it takes."""
        shuffled = np.empty_like(self.first)
        at_random = np.lexsort((rng.random(len(self.blocks)), self.blocks))
        shuffled[np.argsort(self.blocks, kind="stable")] = self.first[at_random]
        traded = np.arange(len(self.unit))
        for patients in self.traders:
            traded[patients] = rng.permutation(patients)
        return traded[shuffled[self.unit]]


def contrasts_of(targets: np.ndarray, cohorts: np.ndarray) -> np.ndarray:
    """Samples x contrasts, with rare classes weighed up. The last class says nothing new."""
    weighed = centred_within(targets.T, cohorts).T / np.sqrt(np.abs(targets).mean(axis=0) + 1e-9)
    directions, lengths, _ = np.linalg.svd(weighed, full_matrices=False)
    return (directions * lengths)[:, : max(targets.shape[1] - 1, 1)].astype(np.float32)


def strongest_genes(parts: list[np.ndarray], contrasts: list[np.ndarray]) -> np.ndarray:
    """Folds x labellings x genes, best first, each judged without that fold.

    `parts` has each fold's genes x samples, and `contrasts` its contrasts x labellings x samples.
    A fold's products are taken once, and serve all the other folds.
    """
    genes, (count, labellings) = len(parts[0]), contrasts[0].shape[:2]
    most = min(max(SCREEN_SIZES), genes)
    best, leaders = (np.zeros((len(parts), labellings, 0), own) for own in (np.float32, int))
    flat = [own.reshape(count * labellings, -1) for own in contrasts]
    step = max(MOST_SUMS // (len(parts) * count * labellings), most)
    for start in range(0, genes, step):
        sums = np.empty((len(parts), count * labellings, min(step, genes - start)), np.float32)
        for own, part, into in zip(flat, parts, sums, strict=True):
            np.matmul(own, part[start : start + step].T, out=into)
        sums -= sums.sum(axis=0)
        sums = sums.reshape(len(parts), count, labellings, -1)
        strength = np.einsum("fclg,fclg->flg", sums, sums)
        top = np.argpartition(strength, -min(most, strength.shape[-1]))[..., -most:]
        best = np.concatenate([best, np.take_along_axis(strength, top, -1)], -1)
        order = np.argsort(-best)[..., :most]
        best = np.take_along_axis(best, order, -1)
        leaders = np.take_along_axis(np.concatenate([leaders, top + start], -1), order, -1)
    return leaders


def ridge_scores(known: np.ndarray, unknown: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each labelling, from its own best genes x samples: test samples x targets."""
    _, most, samples = known.shape
    gram, pull = known @ known.swapaxes(1, 2) / samples, known @ targets / samples
    weights = np.zeros_like(pull)
    for size in np.minimum(SCREEN_SIZES, most):
        penalised = gram[:, :size, :size] + np.eye(size, dtype=gram.dtype)
        weights[:, :size] += np.linalg.solve(penalised, pull[:, :size])
    return unknown.swapaxes(1, 2) @ weights


class FastModel:
    """Cross-validated concordance for many orders of the outcomes, on folds blind to them."""

    def __init__(self, samples: Samples, seed: int) -> None:
        values, self.outcome = samples.values, samples.outcome
        # Whether a gene was detected is a feature too. A fill that read outcomes could not be.
        if len(gappy := rows_with_gaps(values)):
            gaps = np.isnan(values[gappy])
            values = np.vstack([values, gaps[gaps.sum(axis=1) >= FEWEST_GAPS]])

        def prepared(order: np.ndarray, rows: np.ndarray) -> np.ndarray:
            """No outcome is read, so the test stays exact although all samples take part."""
            return standardised_in(rows, samples.cohorts).take(order, axis=1).astype(np.float32)

        # Small cohorts need the steadier estimate, and can afford it.
        repeats = 3 if len(samples) < 150 else 1
        self.repeats = []
        for folds in draw_folds(0 * samples.cohorts, samples.groups, FOLDS, repeats, seed):
            order = folds.argsort(kind="stable")
            scaled = by_rows(partial(prepared, order), values)
            self.repeats.append((order, np.bincount(folds).cumsum(), scaled))
        self.contrasts = contrasts_of(self.outcome.targets, samples.cohorts).T

    def auc(self, orders: np.ndarray) -> np.ndarray:
        targets, totals = (
            self.outcome.targets,
            np.zeros((2, len(orders), self.outcome.targets.shape[1])),
        )
        for by_fold, ends, values in self.repeats:
            own, cohorts = orders[:, by_fold], self.outcome.cohorts[by_fold]
            parts = (
                np.split(table, ends[:-1], axis=-1) for table in (values, self.contrasts[:, own])
            )
            for top, start, stop in zip(strongest_genes(*parts), [0, *ends], ends, strict=False):
                known = np.r_[:start, stop : ends[-1]]
                for rows in row_blocks(len(own), top.shape[1] * ends[-1] // 16):
                    members = targets[own[rows][:, known]].swapaxes(1, 2)
                    chosen = values[top[rows]]
                    scores = ridge_scores(
                        np.concatenate([chosen[..., :start], chosen[..., stop:]], axis=-1),
                        chosen[..., start:stop],
                        centred_within(members, cohorts[known]).swapaxes(1, 2),
                    )
                    totals[:, rows] += concordance(self.outcome, scores, own[rows, start:stop])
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
