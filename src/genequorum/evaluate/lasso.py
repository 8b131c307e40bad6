"""The lasso (logistic, Cox or linear) on all genes, with its penalty tuned in inner folds."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numba import njit

from genequorum.blocks import by_rows
from genequorum.model.tuning import inner_tests
from genequorum.outcome import Outcome, Prediction, Regression
from genequorum.splits.cohorts import aligned
from genequorum.splits.samples import Samples
from genequorum.splits.scaling import Scaling

PENALTIES = np.geomspace(0.9, 0.01, 12)  # shares of the penalty that keeps no gene
ADDED_AT_ONCE = 100
PATIENCE = 2
TOLERANCE = 2e-4  # in a standardised gene's weight
MOST_SWEEPS, MOST_STEPS = 1000, 100
LEAST_CURVATURE = 1e-4  # keeps Newton steps from overshooting where the classes separate


@njit(cache=True, fastmath=True)
def descend(
    rows: np.ndarray,
    curvature: np.ndarray,
    residuals: np.ndarray,
    penalty: float,
    weights: np.ndarray,
) -> float:
    """Coordinate descent on a weighted least-squares lasso. Returns the intercept's step."""
    spreads, shift, first = np.zeros(len(rows)), 0.0, 0.0
    for sweep in range(MOST_SWEEPS):
        step = residuals.sum() / curvature.sum()
        residuals[:] -= np.float32(step) * curvature
        shift, largest = shift + step, 0.0
        for gene in range(len(rows)):
            if sweep and weights[gene] == 0:
                continue  # It has its next chance in the next Newton step.
            row, dot, spread = rows[gene], np.float32(0), np.float32(1e-12)
            for sample in range(len(row)):
                dot += row[sample] * residuals[sample]
            if weights[gene] == 0 and abs(dot) <= penalty * len(row):
                continue
            if not sweep:
                for sample in range(len(row)):
                    spread += curvature[sample] * row[sample] * row[sample]
                spreads[gene] = spread
            pull = dot + spreads[gene] * weights[gene]
            shrunk = np.sign(pull) * max(abs(pull) - penalty * len(row), 0.0) / spreads[gene]
            change = np.float32(shrunk - weights[gene])
            for sample in range(len(row)):
                residuals[sample] -= change * curvature[sample] * row[sample]
            weights[gene], largest = shrunk, max(largest, abs(float(change)))
        first = largest if not sweep else first
        if largest < max(TOLERANCE, first / 30):  # A long step need not be an exact one.
            break
    return shift


class Fit:
    """One regression on some of the samples. Only the genes of its working set can have weight."""

    def __init__(self, regression: Regression, samples: np.ndarray) -> None:
        self.regression, self.samples, self.intercept = regression, samples, 0.0
        self.genes, self.weights = np.zeros(0, np.int64), np.zeros(0)
        for _ in range(12):
            self.residuals, curvature = regression(np.full(len(samples), self.intercept))
            self.intercept += self.residuals.sum() / max(curvature.sum(), 1e-12)
        self.pulls = np.zeros(0)
        """Of the loss on each gene's weight. A gene enters where this passes the penalty."""

    def widen(self, penalty: float) -> bool:
        """Drop the genes that are well out of the race, and say whether any has entered."""
        kept = (self.weights != 0) | (self.pulls[self.genes] > 0.9 * penalty)
        outside = np.setdiff1d(np.flatnonzero(self.pulls > 0.95 * penalty), self.genes, True)
        entering = outside[np.argsort(-self.pulls[outside])][
            : max(ADDED_AT_ONCE, len(self.samples) // 4)
        ]
        self.genes = np.append(self.genes[kept], entering)
        self.weights = np.append(self.weights[kept], np.zeros(len(entering)))
        return bool(self.pulls[entering].max(initial=0) > 1.01 * penalty)

    def settle(self, rows: np.ndarray, penalty: float) -> None:
        """Newton steps from the last solution. `rows` are the working set's."""
        before = self.weights + np.inf
        for _ in range(MOST_STEPS):
            predictor = self.weights.astype(np.float32) @ rows + self.intercept
            self.residuals, curvature = self.regression(predictor)
            if np.abs(self.weights - before).max(initial=0) < 10 * TOLERANCE:
                break
            before, curvature = self.weights.copy(), np.maximum(curvature, LEAST_CURVATURE)
            local = curvature.astype(np.float32), self.residuals.astype(np.float32)
            self.intercept += descend(rows, *local, penalty, self.weights)


class Lassos:
    """Fits that move in step, so that one pass over the matrix checks all genes for them all.

    scikit-learn's solvers for this start afresh or converge slowly, and took most of a large run.
    """

    def __init__(self, values: np.ndarray, scaling: Scaling, fits: list[Fit]) -> None:
        self.values, self.scaling, self.fits = values, scaling, fits
        self.measure_pulls(fits)

    def standardised(self, genes: np.ndarray, samples: np.ndarray) -> np.ndarray:
        rows = by_rows(lambda own: own.take(samples, axis=1), self.values, genes)
        return self.scaling.of_genes(genes).apply(rows).astype(np.float32, copy=False)

    def measure_pulls(self, fits: list[Fit]) -> None:
        residuals = np.zeros((len(fits), self.values.shape[1]), self.values.dtype)
        for own, fit in zip(residuals, fits, strict=True):
            # Centred, they need no centred genes.
            own[fit.samples] = (fit.residuals - fit.residuals.mean()) / len(fit.samples)
        for fit, sums in zip(fits, (self.values @ residuals.T).T, strict=True):
            fit.pulls = np.abs(sums) / self.scaling.deviation

    def solve(self, penalties: Sequence[float]) -> None:
        """Working sets grow until no gene would enter."""
        pending = [pair for pair in zip(self.fits, penalties, strict=True) if pair[1] > 0]
        for step in range(MOST_STEPS):
            pending = [(fit, penalty) for fit, penalty in pending if fit.widen(penalty) or not step]
            if not pending:
                break
            for fit, penalty in pending:
                fit.settle(self.standardised(fit.genes, fit.samples), penalty)
            self.measure_pulls([fit for fit, _ in pending])


def lasso_path(
    values: np.ndarray, scaling: Scaling, outcome: Outcome, subsets: Sequence[np.ndarray]
) -> Iterator[list[list[Fit]]]:
    """At each penalty, the fits of each subset of the samples."""
    groups = [
        [Fit(own, subset) for own in outcome.take(subset).regressions()] for subset in subsets
    ]
    lassos = Lassos(values, scaling, [fit for group in groups for fit in group])
    largest = [
        max(own.pulls.max() for own in group) * (np.ptp(fit.residuals) > 0)
        for group in groups
        for fit in group
    ]
    for share in PENALTIES:
        lassos.solve([share * own for own in largest])
        yield groups


def tuned_lasso(training: Samples, test: np.ndarray, seed: int) -> tuple[Prediction, np.ndarray]:
    """Follow the path until the inner deviance has stopped falling, and return its best point."""
    # Inner folds are judged without their cohorts' levels, which no penalty could mend.
    outcome, values = training.outcome, aligned(training.values, training.outcome)
    scaling, tests = Scaling.fit(values), inner_tests(training, seed)

    def scores_of(fits: list[Fit], table: np.ndarray, samples: np.ndarray | slice) -> np.ndarray:
        predictors = []
        for fit in fits:
            genes, weights = fit.genes[fit.weights != 0], fit.weights[fit.weights != 0]
            predictors.append(
                weights @ scaling.of_genes(genes).apply(table[genes][:, samples]) + fit.intercept
            )
        return outcome.from_linear(np.column_stack(predictors))

    scores, deviances = list[np.ndarray](), list[float]()
    for groups in lasso_path(values, scaling, outcome, [np.flatnonzero(~own) for own in tests]):
        scores.append(np.zeros(outcome.targets.shape))
        for mask, fits in zip(tests, groups, strict=True):
            scores[-1][mask] = scores_of(fits, values, mask)
        deviances.append(outcome.deviance(scores[-1]))
        if len(scores) - np.argmin(deviances) > PATIENCE:
            break
    point, path = (
        int(np.argmin(deviances)),
        lasso_path(values, scaling, outcome, [np.arange(len(training))]),
    )
    (fits,) = next(islice(path, point, None))
    genes = np.unique(np.concatenate([fit.genes[fit.weights != 0] for fit in fits]))
    return outcome.calibrate(False, scores[point]).apply(scores_of(fits, test, slice(None))), genes
