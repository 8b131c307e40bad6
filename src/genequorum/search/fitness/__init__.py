"""Cross-validated predictions from a subset of genes. Classifiers are imported when first used."""

from __future__ import annotations

import inspect
from importlib import import_module
from typing import TYPE_CHECKING, Any

from genequorum.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from genequorum.outcome import SubsetLosses
    from genequorum.search.fitness.base import Fitness

# name: (class, default parameters). A class is ours, in this package, or scikit-learn's.
CLASSIFIERS: dict[str, tuple[str, dict[str, Any]]] = {
    "nb": (".nb.NaiveBayes", {}),
    "svm": (".svm.SupportVectors", {"C": 1.0}),
    "dt": (".dt.DecisionTree", {}),
    "knn": (".knn.NearestNeighbours", {"neighbours": 5}),
    "contrast": (".contrast.Contrast", {}),
    "rf": ("sklearn.ensemble.RandomForestClassifier", {}),
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 1000}),
    "mlp": ("sklearn.neural_network.MLPClassifier", {"hidden_layer_sizes": 16, "solver": "lbfgs"}),
}
# By outcome, name: function. These give a subset's loss by themselves, and take no parameters.
CRITERIA = {
    "classes": {"separability": ".separability.separability"},
    "survival": {"cox": ".linear.ridge", "contrast": ".linear.contrast"},
    "value": {"ridge": ".linear.ridge", "contrast": ".linear.contrast"},
}
ON_THE_SHARED_SCALE = ("contrast",)  # a search centres the genes for these, and does not scale them


def classifier_parameters(name: str) -> dict[str, Any]:
    """Every parameter that the classifier takes, with its default."""
    path, defaults = _look_up(name)
    if path.startswith("."):
        return dict(defaults)
    signature = inspect.signature(_scikit_learn_class(path))
    return {key: value.default for key, value in signature.parameters.items()} | defaults


def check_criterion(kind: str, name: Any, parameters: dict[str, Any]) -> None:
    if name not in CRITERIA[kind]:
        raise InputError(f"{name} cannot score {kind}. Choose from {', '.join(CRITERIA[kind])}.")
    check_parameters(name, parameters, {})


def make_criterion(kind: str, name: str, *data: Any, **parameters: Any) -> SubsetLosses:
    check_criterion(kind, name, parameters)
    return _import(CRITERIA[kind][name])(*data)


def make_fitness(
    classifier: Any,
    values: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    *,
    seed: int = 0,
    **parameters: Any,
) -> Fitness:
    """`classifier` is a registered name, a path under `sklearn.`, or an estimator.

    `values` is genes x samples, standardised. `labels` counts from 0. `folds` gives each
    sample's test fold, or -1 for a sample that is only trained on.
    """
    if isinstance(classifier, str):
        check_parameters(classifier, parameters, classifier_parameters(classifier))
        path, defaults = _look_up(classifier)
        parameters = defaults | parameters
        if path.startswith("."):
            return _import(path)(values, labels, folds, **parameters)
        classifier, parameters = _scikit_learn_class(path)(**parameters), {}
    return _import(".general.Refitted")(values, labels, folds, classifier, seed, parameters)


def check_parameters(name: str, given: dict[str, Any], known: dict[str, Any]) -> None:
    if unknown := sorted(set(given) - set(known)):
        takes = ", ".join(known) or "no parameters"
        raise InputError(f"{name} has no parameter {unknown[0]!r}. It takes {takes}.")


def _look_up(name: str) -> tuple[str, dict[str, Any]]:
    if name in CLASSIFIERS:
        return CLASSIFIERS[name]
    if name.startswith("sklearn.") and not any(part[:1] in "_" for part in name.split(".")):
        return name, {}
    raise InputError(
        f"Unknown classifier {name!r}. Choose from {', '.join(CLASSIFIERS)}, or name a "
        "scikit-learn class such as sklearn.linear_model.RidgeClassifier. A search's `fitness` "
        f"may also be {', '.join(CRITERIA['classes'])}."
    )


def _import(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module, __name__), name)


def _scikit_learn_class(path: str) -> type:
    from sklearn.base import ClassifierMixin

    try:
        found = _import(path)
    except (ImportError, AttributeError):
        found = None
    if not (isinstance(found, type) and issubclass(found, ClassifierMixin)):
        raise InputError(f"{path} is not a scikit-learn classifier. Check its spelling.")
    if any(p.default is p.empty for p in inspect.signature(found).parameters.values()):
        raise InputError(f"{path} wraps other estimators. Pass it as an object, from Python.")
    return found
