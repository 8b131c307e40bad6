"""The held-out and the apparent estimate of one recipe on one comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from genequorum.artifacts import FilePath, read_json, write_json
from genequorum.consensus.votes import Ballot
from genequorum.evaluate.grid import classify, score_ballot
from genequorum.evaluate.learners import Ensemble, softmax
from genequorum.evaluate.panel import fit_panel
from genequorum.evaluate.panel_model import PanelModel
from genequorum.evaluate.predictions import WHOLE, Fold, Outcome, Predictions, cross_validate
from genequorum.evaluate.resample import smote
from genequorum.evaluate.tuning import SIZES, Tuning, fit_model, top_genes
from genequorum.seeds import derive_seed, stream
from genequorum.splits.design import ALL_SAMPLES, Design
from genequorum.splits.folds import draw_folds, draw_subsample
from genequorum.splits.training import Training
from genequorum.study.recipe import Apparent, Final, Recipe

UNCALIBRATED = "uncalibrated"  # the panel's own scores, which calibrate the frozen model


@dataclass(frozen=True)
class Panel:
    """What one split chose."""

    genes: np.ndarray
    tuning: Tuning


def save_panels(path: FilePath, panels: Mapping[int, Panel]) -> None:
    write_json(path, {split: asdict(panel) for split, panel in panels.items()})


def load_panels(paths: Iterable[FilePath]) -> dict[int, Panel]:
    """By split."""
    return {
        int(split): Panel(np.array(own["genes"], int), Tuning(**own["tuning"]))
        for path in paths
        for split, own in read_json(path).items()
    }


def panel_outcomes(fold: Fold, model: PanelModel, final: Final, seed: int) -> list[Outcome]:
    size = len(model.genes)
    outcomes = [Outcome.of("panel", model.probabilities(fold.test), size)]
    if final.model == "ensemble":
        outcomes += ensemble_outcomes(fold, model, seed)
    return [*outcomes, *classify(fold, "panel", model.genes, final, seed)]


def ensemble_outcomes(fold: Fold, model: PanelModel, seed: int) -> list[Outcome]:
    """Each learner alone, and a prediction drawn from one of them by weight."""
    names, learner = ("learner:forest", "learner:svm", "learner:draw"), model.learner
    if not isinstance(learner, Ensemble):
        return [fold.priors(name) for name in names]
    samples = model.standardise(fold.test)
    forest, svm = softmax(learner.forest.scores(samples)), softmax(learner.svm.scores(samples))
    from_forest = stream(seed, "draw", fold.split).random((len(samples), 1)) < learner.forest_weight
    scores = (forest, svm, np.where(from_forest, forest, svm))
    return [Outcome.of(*pair, len(model.genes)) for pair in zip(names, scores, strict=True)]


def ridge_outcome(
    fold: Fold, name: str, genes: np.ndarray, slope: float = 1.0, ranked: bool = True
) -> Outcome:
    tuning = Tuning(len(genes), slope, {"unranked": not ranked})
    model = fit_model(fold.training, genes, Final(), tuning, seed=0)
    return Outcome.of(name, model.probabilities(fold.test), len(genes))


def held_out_estimate(
    data: Training,
    design: Design,
    ballots: Sequence[Ballot],
    recipe: Recipe,
    seed: int,
    part: slice = WHOLE,
) -> tuple[Predictions, dict[int, Panel]]:
    consensus, final = recipe.consensus, recipe.final
    panels = {}

    def predict(fold: Fold) -> list[Outcome]:
        ballot, own_seed = ballots[fold.split], derive_seed(seed, "panel", fold.split)
        model, tuning = fit_panel(fold.training, ballot, design.forced, consensus, final, own_seed)
        panels[fold.split] = Panel(model.genes, tuning)
        sizes = [] if consensus.thresholds else [size for size in SIZES if size <= len(ballot.pool)]
        return [
            *panel_outcomes(fold, model, final, seed),
            Outcome.of(UNCALIBRATED, model.scores(fold.test), len(model.genes)),
            *score_ballot(fold, ballot, consensus.thresholds, final, seed),
            *(
                ridge_outcome(fold, f"size{size}", top_genes(ballot.ranking(), design.forced, size))
                for size in sizes
            ),
        ]

    return cross_validate(data, design.folds, recipe.impute, predict, part), panels


def apparent_folds(
    data: Training, design: Design, settings: Apparent, seed: int
) -> tuple[Training, np.ndarray]:
    """The samples and folds of the apparent estimate: the outer folds, unless the recipe leaks."""
    if settings == Apparent():
        return data, design.folds
    if settings.balanced:
        data = data.of_samples(draw_subsample(data.labels, stream(seed, "draw"), balanced=True))
    if settings.resample_first:
        data = smote(data, derive_seed(seed, "smote"))
    groups = data.groups if settings.grouped else np.arange(len(data.labels))
    count, repeats = settings.count or design.folds.max() + 1, settings.repeats or len(design.folds)
    return data, draw_folds(data.labels, groups, count, repeats, seed)


def apparent_estimate(
    data: Training,
    design: Design,
    ballots: Sequence[Ballot],
    recipe: Recipe,
    seed: int,
    part: slice = WHOLE,
) -> tuple[Predictions, dict[int, Panel]]:
    """Choose genes and settings on all samples, then cross-validate only the classifiers."""
    consensus, final = recipe.consensus, recipe.final
    data, ballot = data.filled(recipe.impute), ballots[ALL_SAMPLES]
    own_seed = derive_seed(seed, "panel", ALL_SAMPLES)
    delivered, tuning = fit_panel(data, ballot, design.forced, consensus, final, own_seed)

    def predict(fold: Fold) -> list[Outcome]:
        model = fit_model(fold.training, delivered.genes, final, tuning, own_seed)
        return [
            *panel_outcomes(fold, model, final, seed),
            *score_ballot(fold, ballot, consensus.thresholds, final, seed),
        ]

    scored, folds = apparent_folds(data, design, recipe.apparent, seed)
    predictions = cross_validate(scored, folds, recipe.impute, predict, part)
    return predictions, {ALL_SAMPLES: Panel(delivered.genes, tuning)}
