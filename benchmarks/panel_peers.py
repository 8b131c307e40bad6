"""Other ways to make a small two-class panel. Each takes samples x genes on a log2 scale.

A peer returns a function from new samples to a score, which calls the second class above zero.
"""

from collections.abc import Callable

import numpy as np
from abess import LogisticRegression as BestSubset
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Score = Callable[[np.ndarray], np.ndarray]


def t_statistics(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.nan_to_num(ttest_ind(values[labels == 1], values[labels == 0]).statistic)


def strongest(values: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-np.abs(t_statistics(values, labels)))[:count]


def ridge(values: np.ndarray, labels: np.ndarray, genes: np.ndarray) -> Score:
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, class_weight="balanced"))
    model.fit(values[:, genes], labels)
    return lambda new: model.decision_function(new[:, genes])


def t_test(values: np.ndarray, labels: np.ndarray, size: int) -> Score:
    return ridge(values, labels, strongest(values, labels, size))


def lasso(values: np.ndarray, labels: np.ndarray, size: int) -> Score:
    """On the top 1,000 genes, with the best cross-validated penalty that keeps at most `size`."""
    genes, found = strongest(values, labels, 1000), []
    scaler = StandardScaler().fit(values[:, genes])
    scaled, folds = scaler.transform(values[:, genes]), StratifiedKFold(3)
    for strength in np.geomspace(3, 300, 14) / len(labels):
        settings = {"l1_ratio": 1, "solver": "liblinear", "class_weight": "balanced"}
        model = LogisticRegression(C=strength, random_state=0, **settings).fit(scaled, labels)
        if found and np.count_nonzero(model.coef_) > size:
            break
        fit = cross_val_score(model, scaled, labels, cv=folds, scoring="neg_log_loss").mean()
        found.append((fit, model))
    best = max(found, key=lambda pair: pair[0])[1]
    return lambda new: best.decision_function(scaler.transform(new[:, genes]))


def up_minus_down(values: np.ndarray, labels: np.ndarray, size: int) -> Score:
    order = np.argsort(t_statistics(values, labels))

    def difference(new: np.ndarray) -> np.ndarray:
        return new[:, order[-size // 2 :]].mean(axis=1) - new[:, order[: size // 2]].mean(axis=1)

    middle = np.mean([difference(values[labels == label]).mean() for label in (0, 1)])
    return lambda new: difference(new) - middle


def top_scoring_pairs(values: np.ndarray, labels: np.ndarray, size: int) -> Score:
    """Disjoint pairs, among the top 400 genes, whose order differs most between the classes."""
    genes = strongest(values, labels, 400)
    gaps = values[:, genes, None] - values[:, None, genes]
    merit = (gaps[labels == 1] > 0).mean(axis=0) - (gaps[labels == 0] > 0).mean(axis=0)
    merit += 1e-6 * (gaps[labels == 1].mean(axis=0) - gaps[labels == 0].mean(axis=0))
    pairs = []
    for _ in range(size // 2):
        pairs.append(list(np.unravel_index(merit.argmax(), merit.shape)))
        merit[pairs[-1]] = merit[:, pairs[-1]] = -np.inf
    high, low = genes[np.array(pairs).T]
    return lambda new: (new[:, high] > new[:, low]).mean(axis=1) - 0.5


def abess(values: np.ndarray, labels: np.ndarray, size: int) -> Score:
    """Its best subset, in the ridge: that travels better than its own unpenalised fit."""
    model = BestSubset(support_size=[size], alpha=[0.1])
    varying = np.flatnonzero(np.ptp(values, axis=0) > 0)
    model.fit(StandardScaler().fit_transform(values[:, varying]), labels)
    return ridge(values, labels, varying[model.coef_ != 0])


PEERS = {
    "up-minus-down": up_minus_down,
    "t-test and ridge": t_test,
    "tuned lasso": lasso,
    "top-scoring pairs": top_scoring_pairs,
    "abess": abess,
}
