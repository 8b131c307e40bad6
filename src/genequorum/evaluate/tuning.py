"""Choices that are made in inner folds of the training samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from genequorum.evaluate.calibration import fit_slope
from genequorum.evaluate.fitting import fit_learner
from genequorum.evaluate.learners import softmax
from genequorum.evaluate.panel_model import PanelModel
from genequorum.evaluate.resample import prepare
from genequorum.search.run import minimise
from genequorum.search.screen import rank_genes
from genequorum.seeds import derive_seed, stream
from genequorum.splits.design import fold_masks
from genequorum.splits.folds import assign_folds
from genequorum.splits.training import Training
from genequorum.study.recipe import Final

INNER_FOLDS = 5
SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)
SVM_COSTS = (0.1, 1.0, 10.0, 100.0, 1000.0)


@dataclass(frozen=True)
class Tuning:
    size: int
    slope: float = 1.0
    chosen: Mapping[str, float] = field(default_factory=dict)


def log_priors(training: Training) -> np.ndarray:
    return np.log(np.maximum(training.priors, 1e-12))


def fit_model(
    training: Training, genes: np.ndarray, final: Final, tuning: Tuning, seed: int
) -> PanelModel:
    scaled, scaling = prepare(training, genes, final.resample, derive_seed(seed, "smote"))
    learner = fit_learner(
        final.model,
        scaled.values.T.astype(np.float64),
        scaled.labels,
        scaled.n_classes,
        tuning.chosen,
        derive_seed(seed, "learner"),
    )
    balanced = final.model == "ridge" or not len(genes)
    offsets = log_priors(training) if balanced else np.zeros(training.n_classes)
    return PanelModel(genes, scaling, learner, tuning.slope, offsets)


def top_genes(ranking: np.ndarray, forced: np.ndarray, size: int) -> np.ndarray:
    free = ranking[~np.isin(ranking, forced)]
    return np.concatenate([forced, free[: max(size - len(forced), 0)]])


def inner_folds(training: Training, seed: int) -> Iterator[tuple[np.ndarray, Training, np.ndarray]]:
    """The test mask, training samples and test values of each inner fold."""
    folds = assign_folds(training.labels, training.groups, INNER_FOLDS, stream(seed, "inner"))
    for test in fold_masks(folds[None]):
        yield test, *training.hold_out(test)


def squared_errors(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return ((probabilities - np.eye(probabilities.shape[1])[labels]) ** 2).sum(axis=1)


def tune_size(training: Training, forced: np.ndarray, sizes: Sequence[int], seed: int) -> Tuning:
    """The smallest size within one standard error of the best, and the ridge model's slope.

    The screen stands in for the searches and is redone in each inner fold: genes that were voted
    on all the training samples would make large panels, and every score, look too good.
    """
    labels = training.labels
    scores = np.zeros((len(sizes), len(labels), training.n_classes))
    for test, inner, values in inner_folds(training, seed):
        ranking = rank_genes(inner)
        for row, size in enumerate(sizes):
            model = fit_model(inner, top_genes(ranking, forced, size), Final(), Tuning(size), seed)
            scores[row, test] = model.scores(values)

    slopes = [fit_slope(own, labels, log_priors(training)) for own in scores]
    weights = 1 / (training.n_classes * training.priors[labels])
    losses = np.array(
        [
            weights * squared_errors(softmax(slope * own), labels)
            for slope, own in zip(slopes, scores, strict=True)
        ]
    )
    best = losses[losses.mean(axis=1).argmin()]
    error = best.std() / np.sqrt(len(np.unique(training.groups)))
    row = int(np.argmax(losses.mean(axis=1) <= best.mean() + error))
    return Tuning(sizes[row], slopes[row])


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


def tune_learner(training: Training, genes: np.ndarray, final: Final, seed: int) -> Tuning:
    """Hyperparameters of the SVM or the ensemble, by inner cross-validated error."""
    folds = []
    for test, inner, values in inner_folds(training.of_genes(genes), seed):
        scaled, scaling = prepare(inner, np.arange(len(genes)), final.resample, seed)
        folds.append(
            (test, scaled.values.T.astype(np.float64), scaled.labels, scaling.apply(values).T)
        )

    def error(chosen: Mapping[str, float]) -> float:
        probabilities = np.zeros((len(training.labels), training.n_classes))
        for test, known, labels, unknown in folds:
            learner = fit_learner(final.model, known, labels, training.n_classes, chosen, seed)
            probabilities[test] = softmax(learner.scores(unknown))
        wrong = probabilities.argmax(axis=1) != training.labels
        # The squared error only breaks ties.
        return float(wrong.mean() + 1e-4 * squared_errors(probabilities, training.labels).mean())

    if final.model == "svm":
        grid = [{"cost": cost, "width": 1.0} for cost in SVM_COSTS]
        return Tuning(len(genes), chosen=min(grid, key=error))
    position, _ = minimise(
        lambda position: error(ensemble_settings(position)),
        6,
        selector=final.tuner,
        evaluations=final.tuner_evaluations,
        rng=stream(seed, "tuner"),
        selector_parameters={},
    )
    return Tuning(len(genes), chosen=ensemble_settings(position))
