"""Score every final classifier on each selector's genes and on each consensus set."""

import numpy as np

from genequorum.consensus.votes import Ballot
from genequorum.evaluate.borda import borda
from genequorum.evaluate.predictions import Fold, Outcome
from genequorum.evaluate.resample import prepare
from genequorum.search.fitness import make_fitness
from genequorum.seeds import derive_seed
from genequorum.study.recipe import Final


def classify(
    fold: Fold, name: str, genes: np.ndarray, final: Final, seed: int, only: str | None = None
) -> list[Outcome]:
    """The outcome `name+classifier` of each final classifier, or of `only` one."""
    classifiers = [only] if only else list(final.classifiers)
    if not len(genes):
        return [fold.priors(f"{name}+{classifier}") for classifier in classifiers]
    seed = derive_seed(seed, "classify", fold.split)
    scaled, scaling = prepare(fold.training, genes, final.resample, seed)
    known, unknown = len(scaled.labels), fold.test.shape[1]
    values = np.hstack([scaled.values, scaling.apply(fold.test[genes])], dtype=np.float32)
    # The fitness wants a label for each sample; those of the test samples are placeholders.
    labels = np.concatenate([scaled.labels, np.full(unknown, scaled.n_classes - 1)])
    folds = np.repeat([-1, 0], [known, unknown])
    outcomes = []
    for classifier in classifiers:
        own = final.classifiers[classifier]
        fitness = make_fitness(classifier, values, labels, folds, seed=seed, **own)
        decisions, scores = fitness.predict(np.arange(len(genes)))
        model = f"{name}+{classifier}"
        outcomes.append(Outcome(model, scores[known:], decisions[known:], len(genes)))
    return outcomes


def selector_grid(
    fold: Fold, ballot: Ballot, variant: str, final: Final, seed: int
) -> list[Outcome]:
    """Each selector x classifier, then their fusion.

    A classifier gets the genes that it guided the search to, if it was a fitness. Where a search
    has several voting rounds, each repeat of the folds takes the next.
    """
    rounds: dict[str, dict[str, list[np.ndarray]]] = {}
    for voter in ballot.voters:
        if voter.variant == variant:
            rounds.setdefault(voter.selector, {}).setdefault(voter.classifier, []).append(
                voter.genes
            )
    outcomes, used = [], []
    for selector, by_fitness in rounds.items():
        for classifier in final.classifiers:
            sets = by_fitness.get(classifier, next(iter(by_fitness.values())))
            used.append(sets[fold.repeat % len(sets)])
            outcomes += classify(fold, variant + selector, used[-1], final, seed, only=classifier)
    name = f"{variant}borda"
    deciding = [outcome for outcome in outcomes if outcome.genes]
    genes = len(np.unique(np.concatenate(used)))
    return [*outcomes, borda(name, deciding, genes) if deciding else fold.priors(name)]


def score_ballot(
    fold: Fold, ballot: Ballot, thresholds: list[int], final: Final, seed: int
) -> list[Outcome]:
    outcomes = []
    for variant in ballot.variants:
        outcomes += selector_grid(fold, ballot, variant, final, seed)
        for votes in thresholds:
            genes = ballot.at_least(votes, variant)
            outcomes += classify(fold, f"{variant}votes{votes}", genes, final, seed)
    return outcomes
