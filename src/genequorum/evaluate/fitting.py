"""Fit the deployable learners with scikit-learn, and keep only their numbers."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from genequorum.evaluate.learners import Ensemble, Forest, Learner, Linear, Svm

RIDGE_C = 0.05
DECAY, DECAY_GENES = 2.5, 20  # by e^2.5 over 20 genes, or over a longer panel


def rank_scales(genes: int, n_classes: int) -> np.ndarray:
    """How large a weight each gene may take. It falls with rank, so the tail adds little noise.

    With more classes the fall is gentler: a late gene may be the first for some class.
    """
    scales = np.exp(-DECAY * np.arange(genes) / max(genes, DECAY_GENES) / (n_classes - 1))
    return scales / np.sqrt((scales**2).mean())


def fit_ridge(samples: np.ndarray, labels: np.ndarray, n_classes: int, ranked: bool) -> Linear:
    """Class-balanced, so that scores are free of the priors. An unseen class never wins."""
    weights, intercepts = np.zeros((n_classes, samples.shape[1])), np.full(n_classes, -30.0)
    seen = np.unique(labels)
    intercepts[seen] = 0
    if len(seen) > 1 and samples.shape[1]:
        ridge = LogisticRegression(C=RIDGE_C, class_weight="balanced", max_iter=1000)
        scales = rank_scales(samples.shape[1], n_classes) if ranked else 1.0
        ridge.fit(samples * scales, labels)
        fitted = seen[-len(ridge.coef_) :]
        weights[fitted], intercepts[fitted] = ridge.coef_ * scales, ridge.intercept_
    return Linear(weights, intercepts)


def fit_svm(samples: np.ndarray, labels: np.ndarray, cost: float, width: float) -> Svm:
    gamma = width / samples.shape[1]
    svc = SVC(C=cost, gamma=gamma).fit(samples, labels)
    n_classes = len(svc.classes_)
    owner = np.repeat(np.arange(n_classes), svc.n_support_)
    pairs = [
        svc.dual_coef_[second - 1] * (owner == first) + svc.dual_coef_[first] * (owner == second)
        for first, second in combinations(range(n_classes), 2)
    ]
    sign = -1 if n_classes == 2 else 1  # scikit-learn flips libsvm's sign for two classes
    weights = sign * np.column_stack(pairs)
    return Svm(svc.support_vectors_, gamma, weights, sign * svc.intercept_, n_classes)


def fit_forest(
    samples: np.ndarray, labels: np.ndarray, trees: int, depth: int, share: float, seed: int
) -> Forest:
    from sklearn.ensemble import RandomForestClassifier  # slow to import, and seldom needed

    forest = RandomForestClassifier(trees, max_depth=depth, max_features=share, random_state=seed)
    grown = [member.tree_ for member in forest.fit(samples, labels).estimators_]
    sizes = [tree.node_count for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in grown])
    own = np.arange(len(children))[:, None]
    return Forest(
        roots,
        np.concatenate([tree.feature for tree in grown]).clip(min=0),
        np.concatenate([tree.threshold for tree in grown]),
        np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None]),
        np.vstack([tree.value[:, 0] for tree in grown]),
        max(tree.max_depth for tree in grown),
    )


def fit_learner(
    model: str,
    samples: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    chosen: Mapping[str, float],
    seed: int,
) -> Learner:
    if model == "ridge" or not samples.shape[1] or len(np.unique(labels)) < n_classes:
        return fit_ridge(samples, labels, n_classes, ranked=not chosen.get("unranked"))
    svm = fit_svm(samples, labels, chosen["cost"], chosen["width"])
    if model == "svm":
        return svm
    trees, depth = int(chosen["trees"]), int(chosen["depth"])
    share = min(1.0, chosen["breadth"] / samples.shape[1] ** 0.5)  # around the usual square root
    forest = fit_forest(samples, labels, trees, depth, share, seed)
    return Ensemble(forest, svm, chosen["forest_weight"])
