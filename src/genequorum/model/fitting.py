"""Fit the deployable classifiers, and keep only their numbers.

SciPy and scikit-learn are imported where they are used: most jobs never fit, and start faster.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from genequorum.model.learners import Ensemble, Forest, Linear, Svm, log_softmax
from genequorum.outcome import Learner

RIDGE_C = 0.05


def ridge_penalty(cohorts: np.ndarray) -> float:
    """Each cohort brings its own: more patients do not make the next platform any more alike."""
    return len(np.unique(cohorts)) / RIDGE_C


def balanced_logistic(samples: np.ndarray, members: np.ndarray, penalty: float) -> np.ndarray:
    """Ridge logistic regression: classes x (genes and an intercept)."""
    from scipy.optimize import minimize

    (count, genes), classes = samples.shape, members.shape[1]
    table = np.column_stack([samples, np.ones(count)])
    shares = members / (classes * members.sum(axis=0))
    totals = shares.sum(axis=1, keepdims=True)
    # Two rows of weights are each half of the one row that the penalty is usually stated for.
    penalties = np.append(np.full(genes, penalty * (2 if classes == 2 else 1) / count), 0)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(classes, -1)
        logs = log_softmax(table @ weights.T)
        slopes = (totals * np.exp(logs) - shares).T @ table + penalties * weights
        return (penalties * weights**2).sum() / 2 - (shares * logs).sum(), slopes.ravel()

    start = np.zeros(classes * (genes + 1))
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(classes, -1)


def fit_ridge(
    samples: np.ndarray, labels: np.ndarray, n_classes: int, penalty: float = 1 / RIDGE_C
) -> Linear:
    """Class-balanced, so that scores are free of the priors. An unseen class never wins."""
    weights, intercepts = np.zeros((n_classes, samples.shape[1])), np.full(n_classes, -30.0)
    seen = np.unique(labels)
    fitted = balanced_logistic(samples, labels[:, None] == seen, penalty)
    weights[seen], intercepts[seen] = fitted[:, :-1], fitted[:, -1]
    return Linear(weights, intercepts)


def fit_svm(samples: np.ndarray, labels: np.ndarray, cost: float, width: float) -> Svm:
    from sklearn.svm import SVC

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
    from sklearn.ensemble import RandomForestClassifier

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
    if model == "ridge" or len(np.unique(labels)) < n_classes:
        return fit_ridge(samples, labels, n_classes, chosen["penalty"])
    svm = fit_svm(samples, labels, chosen["cost"], chosen["width"])
    if model == "svm":
        return svm
    trees, depth = int(chosen["trees"]), int(chosen["depth"])
    share = min(1.0, chosen["breadth"] / samples.shape[1] ** 0.5)  # around the usual square root
    forest = fit_forest(samples, labels, trees, depth, share, seed)
    return Ensemble(forest, svm, chosen["forest_weight"])
