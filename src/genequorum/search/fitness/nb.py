"""Gaussian naive Bayes. Each gene's out-of-fold log-likelihoods are computed once, and add up."""

from functools import cached_property

import numpy as np
from numba import njit

from genequorum.search.fitness.additive import Additive
from genequorum.search.fitness.base import Prediction
from genequorum.search.fitness.posteriors import fill_posteriors, room_for

SMOOTHING = 1e-9  # of the largest variance among the genes, as in scikit-learn
CHUNK = 256  # genes at a time, to bound memory


class NaiveBayes(Additive):
    def __init__(self, values: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> None:
        super().__init__(values, labels, folds)
        order, ends = self.by_fold()
        self._tested, self._ends = order[ends[0] :], ends - ends[0]
        # Sums are [class, test sample], flattened. Of two classes, the first's terms are all zero.
        self._kept = slice(len(self._tested) if self.classes == 2 else 0, None)
        self._priors = self.class_sizes / self.class_sizes.sum(axis=1, keepdims=True)
        with np.errstate(divide="ignore"):
            log_priors = np.log(self._priors).T.repeat(np.diff(ends), axis=1)
        room = room_for(self._priors > 0, order, ends)
        self._parts = log_priors.ravel(), np.empty(log_priors.shape), room

    def predict(self, genes: np.ndarray) -> Prediction:
        # One subset needs no table of all genes.
        means, variances = self._moments(genes)
        totals, prediction = self._zeros(1), self._undecided(1)
        for start in range(0, len(genes), CHUNK):
            part = slice(start, start + CHUNK)
            terms = self._terms(self.values[genes[part]], means[part], variances[part])
            totals[0, self._kept] += terms.sum(axis=0, dtype=float)
        _posteriors(totals, *self._parts, *prediction)
        return prediction[0][0], prediction[1][0]

    @cached_property
    def _table(self) -> np.ndarray:
        return self._terms(self.values, *self._moments(np.arange(len(self.values))))

    def _moments(self, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Training means and smoothed variances, as [gene, fold, class]."""
        members = self.training.T[:, :, None] * np.eye(self.classes)[self.labels][:, None]
        weights = (members / np.maximum(self.class_sizes, 1)).reshape(len(members), -1)
        means, squares = np.empty((2, len(genes), weights.shape[1]))
        for start in range(0, len(genes), CHUNK):
            part = slice(start, start + CHUNK)
            values = self.values[genes[part]].astype(float)
            means[part], squares[part] = values @ weights, values**2 @ weights
        means, squares = (m.reshape(len(genes), *self._priors.shape) for m in (means, squares))
        overall = (squares * self._priors).sum(axis=2) - (means * self._priors).sum(axis=2) ** 2
        floor = SMOOTHING * np.maximum(overall.max(axis=0), 1e-6)
        variances = squares - means**2
        # Beside so small a floor, the rounding left by a constant gene would decide the class.
        variances[variances < 1e-12 * squares] = 0
        return means, variances + floor[:, None]

    def _terms(self, values: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
        terms = np.zeros((len(values), len(self._scratch[0, self._kept])), np.float32)
        heights = np.where(self.class_sizes > 0, -0.5 * np.log(variances), -1e30)
        _log_likelihoods(values, self._tested, self._ends, means, 0.5 / variances, heights, terms)
        return terms

    def _zeros(self, subsets: int) -> np.ndarray:
        return np.zeros((subsets, len(self._tested) * self.classes))

    def _sum_each(self, totals: np.ndarray, masks: np.ndarray) -> None:
        _sum_each(totals, self._kept.start, self._table, masks)

    def _update(
        self, total: np.ndarray, start: np.ndarray | None, added: np.ndarray, removed: np.ndarray
    ) -> None:
        total[:] = 0 if start is None else start
        _add(total[self._kept], self._table, added, removed)

    def _classify(
        self,
        totals: np.ndarray,
        masks: np.ndarray,
        decisions: np.ndarray,
        probabilities: np.ndarray,
    ) -> None:
        _posteriors(totals, *self._parts, decisions, probabilities)


@njit(cache=True)
def _log_likelihoods(
    values: np.ndarray,
    tested: np.ndarray,
    ends: np.ndarray,
    means: np.ndarray,
    sharpness: np.ndarray,
    heights: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Terms are relative to the first of two classes, or else to the likeliest.

    That way float32 keeps what decides, even where a class has no variance.
    """
    samples, classes = len(tested), means.shape[2]
    first = 1 if classes == 2 else 0
    exact, own, reference = np.empty((classes, samples)), np.empty(samples), np.empty(samples)
    for gene in range(len(values)):
        for at, sample in enumerate(tested):
            own[at], reference[at] = values[gene, sample], -np.inf
        for label in range(classes):
            for fold in range(len(ends) - 1):
                cell = (gene, fold, label)
                mean, sharp, height = means[cell], sharpness[cell], heights[cell]
                for at in range(np.uint64(ends[fold]), np.uint64(ends[fold + 1])):
                    exact[label, at] = height - sharp * (own[at] - mean) ** 2
            if label == 0 or classes > 2:
                for at in range(samples):
                    reference[at] = max(reference[at], exact[label, at])
        for label in range(first, classes):
            row = terms[gene, (label - first) * samples :]
            for sample in range(samples):
                row[sample] = exact[label, sample] - reference[sample]


@njit(cache=True)
def _sum_each(totals: np.ndarray, first: int, table: np.ndarray, masks: np.ndarray) -> None:
    totals[:] = 0
    for row, mask in enumerate(masks):
        genes = np.flatnonzero(mask)
        _add(totals[row, first:], table, genes, genes[:0])


@njit(cache=True)
def _add(total: np.ndarray, table: np.ndarray, added: np.ndarray, removed: np.ndarray) -> None:
    for genes, sign in (added, 1.0), (removed, -1.0):
        spare = len(genes) % 8
        for gene in genes[:spare]:
            for cell in range(len(total)):
                total[cell] += sign * table[gene, cell]
        # Eight rows at once hide the wait for memory.
        for at in range(spare, len(genes), 8):
            a, b, c, d, e, f, g, h = genes[at : at + 8]
            for cell in range(len(total)):
                rows = np.float64(table[a, cell]) + table[b, cell] + table[c, cell] + table[d, cell]
                more = np.float64(table[e, cell]) + table[f, cell] + table[g, cell] + table[h, cell]
                total[cell] += sign * (rows + more)


@njit(cache=True, error_model="numpy")
def _posteriors(
    totals: np.ndarray,
    log_priors: np.ndarray,
    joint: np.ndarray,
    room: tuple,
    decisions: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    flat = joint.ravel()
    for row, total in enumerate(totals):
        for cell in range(len(total)):
            flat[cell] = total[cell] + log_priors[cell]
        fill_posteriors(joint, room, decisions[row], probabilities[row])
