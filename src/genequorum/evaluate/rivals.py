"""What a reviewer sets against a new panel: the clinical variables, and published signatures."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from genequorum.evaluate.baselines import on_genes, score_with, weighted_sum
from genequorum.evaluate.methods import CLINICAL, COMBINED, Method
from genequorum.evaluate.predictions import Entry, Fold
from genequorum.model.clinical import fit_clinical
from genequorum.model.model import with_covariates
from genequorum.model.split import Choice
from genequorum.outcome import NO_GENES
from genequorum.splits.samples import Unseen


@dataclass(frozen=True)
class Rivals:
    """Arrays have a column for each sample of the comparison."""

    covariates: np.ndarray | None = None
    signatures: Mapping[str, tuple[np.ndarray, np.ndarray | None]] = field(default_factory=dict)
    """Each one's genes x samples, and its weights if it has any."""

    def entries(self, fold: Fold, choice: Choice, seed: int | None) -> list[Entry]:
        scored = [signature(fold, name, *own, seed) for name, own in self.signatures.items()]
        return (
            scored if self.covariates is None else clinical(fold, choice, self.covariates) + scored
        )


def clinical(fold: Fold, choice: Choice, covariates: np.ndarray) -> list[Entry]:
    """The gene score enters from inner folds. In-sample, it would crowd out the covariates."""
    known, new = covariates[:, fold.training.origins], covariates[:, fold.places]
    assert choice.tuning.scores is not None
    alone = fit_clinical(fold.training, known)
    both = fit_clinical(fold.training, with_covariates(choice.tuning.scores, known))
    scores = choice.model.scores(fold.measured(choice.panel))
    return [
        Entry(CLINICAL, alone.predict(new), NO_GENES),
        Entry(COMBINED, both.predict(with_covariates(scores, new)), choice.panel),
    ]


def signature(
    fold: Fold, name: str, values: np.ndarray, weights: np.ndarray | None, seed: int | None
) -> Entry:
    training = fold.training.with_features(values[:, fold.training.origins], are_genes=True)
    own = replace(fold, training=training, test=Unseen(values[:, fold.places], fold.test.cohorts))
    method, genes = Method("signature", name), np.arange(len(values))
    if weights is None:
        return on_genes(own, method, genes, seed)
    if training.outcome.targets.shape[1] <= 2:
        # A high score stands for the positive class, which may be the first.
        weights = -weights if getattr(training.outcome, "positive", None) == 0 else weights
        return score_with(own, method, partial(weighted_sum, genes, weights), seed)
    # One score cannot name several classes, so a ridge learns where each lies along it.
    summed = weights[None] @ training.complete(values)
    return signature(fold, name, summed, None, seed)._replace(genes=genes)
