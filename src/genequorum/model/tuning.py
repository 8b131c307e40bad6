"""Choices that are made in inner folds of the training samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from genequorum.model.learners import softmax
from genequorum.model.model import Model
from genequorum.model.resample import prepare
from genequorum.outcome import Calibration
from genequorum.search.screen import screen
from genequorum.seeds import derive_seed, stream
from genequorum.splits.folds import fold_masks, inner_folds_of
from genequorum.splits.samples import Samples, Unseen
from genequorum.study.recipe import Final

INNER_FOLDS = 5
SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)
SVM_COSTS = (0.1, 1.0, 10.0, 100.0, 1000.0)
RIDGE = Final()


@dataclass(frozen=True)
class Tuning:
    size: int
    calibration: Calibration | None = None
    chosen: Mapping[str, float] = field(default_factory=dict)
    scores: np.ndarray | None = None
    """Of the training samples, from the inner folds that held them out."""


def fit_model(training: Samples, final: Final, tuning: Tuning, seed: int) -> Model:
    """On all the genes of `training`."""
    kind = final.model if len(training.values) else "ridge"
    scaled, transform = prepare(training, final.resample, derive_seed(seed, "smote"))
    learner = scaled.outcome.fit(scaled.values.T, kind, tuning.chosen, derive_seed(seed, "learner"))
    calibration = tuning.calibration or training.outcome.calibrate(
        final.balanced or kind == "ridge"
    )
    return Model(transform, learner, calibration)


def inner_tests(training: Samples, seed: int) -> np.ndarray:
    rng = stream(seed, "inner")
    return fold_masks(inner_folds_of(training.outcome, training.groups, INNER_FOLDS, rng)[None])


def inner_folds(training: Samples, seed: int) -> Iterator[tuple[np.ndarray, Samples, Unseen]]:
    """The test mask, training samples and test samples of each inner fold."""
    for test in inner_tests(training, seed):
        yield test, training.take(~test), training.unseen(test)


def tune_size(training: Samples, forced: np.ndarray, sizes: Sequence[int], seed: int) -> Tuning:
    """The smallest size within one standard error of the best, and its ridge's calibration.

    The screen stands in for the searches and is redone in each inner fold: genes that were voted
    on all the training samples would make large panels, and every score, look too good.
    """
    outcome, row = training.outcome, 0
    scores = np.zeros((len(sizes), *outcome.targets.shape))
    for test, inner, unseen in inner_folds(training, seed):
        screened = screen(inner)
        for own, size in zip(scores, sizes, strict=True):
            genes = screened.panel(size, forced)
            model = fit_model(inner.of_genes(genes), RIDGE, Tuning(size), seed)
            own[test] = model.scores(inner.measured(unseen.of_genes(genes)))
        del inner, unseen  # A large cohort has no room for two folds.
    if len(sizes) > 1:
        losses = np.array([outcome.losses(own) for own in scores])
        best = losses[losses.mean(axis=1).argmin()]
        error = best.std() / np.sqrt(len(np.unique(training.groups)))
        row = int(np.argmax(losses.mean(axis=1) <= best.mean() + error))
    return Tuning(sizes[row], outcome.calibrate(True, scores[row]), {}, scores[row])


def ensemble_settings(position: np.ndarray) -> dict[str, float]:
    cost, width, trees, depth, share, weight = np.clip(position, 0, 1).tolist()
    return {
        "cost": 10 ** (4 * cost - 1),
        "width": 10 ** (3 * width - 2),
        "trees": round(20 + 80 * trees),
        "depth": round(2 + 18 * depth),
        "breadth": 4 ** (2 * share - 1),
        "forest_weight": weight,
    }


def tune_learner(training: Samples, final: Final, seed: int) -> Tuning:
    """Hyperparameters of the SVM or the ensemble, by inner cross-validated error."""
    from genequorum.search.run import minimise  # Numba, which the ridge can spare

    targets, folds = training.outcome.targets, []
    for test, inner, unseen in inner_folds(training, seed):
        scaled, transform = prepare(inner, final.resample, seed)
        unknown = transform.apply(inner.measured(unseen))
        folds.append((test, scaled.outcome, scaled.values.T, unknown))

    def scores(chosen: Mapping[str, float]) -> np.ndarray:
        found = np.zeros(targets.shape)
        for test, outcome, known, unknown in folds:
            found[test] = outcome.fit(known, final.model, chosen, seed).scores(unknown)
        return found

    def error(chosen: Mapping[str, float]) -> float:
        probabilities = softmax(scores(chosen))
        wrong = probabilities.argmax(axis=1) != targets.argmax(axis=1)
        # The squared error only breaks ties.
        return float(wrong.mean() + 1e-4 * ((probabilities - targets) ** 2).sum(axis=1).mean())

    if final.model == "svm":
        chosen = min(({"cost": cost, "width": 1.0} for cost in SVM_COSTS), key=error)
    else:
        position, _ = minimise(
            lambda own: error(ensemble_settings(own)),
            6,
            selector=final.tuner,
            evaluations=final.tuner_evaluations,
            rng=stream(seed, "tuner"),
        )
        chosen = ensemble_settings(position)
    best = scores(chosen)
    return Tuning(
        len(training.values), training.outcome.calibrate(final.balanced, best), chosen, best
    )
