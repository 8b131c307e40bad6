"""Score every final classifier on each selector's genes and on each consensus set."""

import numpy as np

from genequorum.consensus.votes import Ballot
from genequorum.evaluate.borda import borda, median_score
from genequorum.evaluate.methods import BORDA, Method, consensus_set
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.resample import prepare
from genequorum.outcome import Prediction
from genequorum.search.fitness import make_fitness
from genequorum.seeds import derive_seed
from genequorum.splits.cohorts import are_several
from genequorum.splits.scaling import centred_within
from genequorum.study.recipe import Choosing, Final


def classify(fold: Fold, method: Method, genes: np.ndarray, final: Final, seed: int) -> list[Entry]:
    """With the method's classifier or, if it names none, with each final classifier."""
    names = [method.classifier] if method.classifier else list(final.classifiers)
    methods = [method._replace(classifier=name) for name in names]
    if not len(genes):
        return [fold.guess(own) for own in methods]
    seed = derive_seed(seed, "classify", fold.split)
    training = fold.training.of_genes(genes).with_shared(False)
    scaled, transform = prepare(training, final.resample, seed)
    test = transform.apply(fold.test.values[genes]).T
    if are_several(np.append(training.cohorts, fold.test.cohorts)):
        # Neighbours and trees mean nothing at another platform's levels. This reads no outcome.
        test = centred_within(test, fold.test.cohorts)
    if training.outcome.kind != "classes":
        learner, calibration = (
            scaled.outcome.fit(scaled.values.T, "ridge", {}, seed),
            training.outcome.calibrate(True),
        )
        return [Entry(own, calibration.apply(learner.scores(test.T)), genes) for own in methods]
    values, known = np.hstack([scaled.values, test], dtype=np.float32), len(scaled)
    # The fitness wants a label for each sample; those of the test samples are placeholders.
    last = scaled.outcome.targets.shape[1] - 1
    labels = np.concatenate([scaled.outcome.strata, np.full(len(fold.places), last)])
    folds, entries = np.repeat([-1, 0], [known, len(fold.places)]), []
    for own in methods:
        parameters = final.classifiers[own.classifier]
        fitness = make_fitness(own.classifier, values, labels, folds, seed=seed, **parameters)
        decisions, scores = fitness.predict(np.arange(len(genes)))
        entries.append(Entry(own, Prediction(decisions[known:], scores[known:]), genes))
    return entries


def score_ballot(fold: Fold, ballot: Ballot, settings: Choosing, seed: int) -> list[Entry]:
    """Each selector x classifier, their fusion, and each consensus set.

    A classifier gets the genes that it guided the search to, if it was a fitness. Where a search
    has several voting rounds, each repeat of the folds takes the next.
    """
    rounds: dict[str, dict[str, list[np.ndarray]]] = {}
    for selector, fitness, genes in ballot.voters:
        rounds.setdefault(selector, {}).setdefault(fitness, []).append(genes)
    final, entries = settings.final, []
    for selector, by_fitness in rounds.items():
        for classifier in final.classifiers:
            sets = by_fitness.get(classifier, next(iter(by_fitness.values())))
            method = Method("selector", selector, classifier, ballot.variant)
            entries += classify(fold, method, sets[fold.repeat % len(sets)], final, seed)
    fusion = fold.guess(BORDA._replace(variant=ballot.variant))
    if deciding := [entry for entry in entries if len(entry.genes)]:
        used = np.unique(np.concatenate([entry.genes for entry in deciding]))
        fuse = borda if fold.training.outcome.kind == "classes" else median_score
        fusion = Entry(fusion.method, fuse([entry.prediction for entry in deciding]), used)
    entries.append(fusion)
    for votes in settings.consensus.thresholds:
        method = consensus_set(votes, ballot.variant)
        entries += classify(fold, method, ballot.at_least(votes), final, seed)
    return entries
