"""scikit-learn estimators over the functions that the workflow runs."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from genequorum.classes.comparisons import plan_comparisons
from genequorum.classes.outcome import Classes
from genequorum.cohort.order import default_order
from genequorum.model.split import run_split
from genequorum.outcome import Prediction
from genequorum.search.selection import Selection
from genequorum.seeds import derive_seed
from genequorum.source.scale import detect_scale
from genequorum.splits.comparison import ALL_SAMPLES
from genequorum.splits.groups import find_groups
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units
from genequorum.study.recipe import FITNESS, SELECTORS, Choosing, Recipe, Search

Algorithms = str | Sequence[str] | Mapping[str, Mapping[str, Any]]
DEFAULT = Search()


def patient_numbers(groups: Any, count: int) -> np.ndarray:
    """A missing or blank id is its own patient."""
    if groups is None:
        return np.arange(count)
    names = np.char.strip(np.asarray(groups).astype(str))
    blank = np.isin(names, ["", "nan", "None", "<NA>"])
    return np.where(blank, -1 - np.arange(count), np.unique(names, return_inverse=True)[1])


class SearchSelector(SelectorMixin, BaseEstimator):
    """Keep the features that most metaheuristic searches vote for.

    `X` is samples x features, already normalised (log-CPM, say). The parameters are those of a
    recipe's `search` and `consensus` sections; `fitness` also takes scikit-learn classifiers.

    Attributes
    ----------
    panel_ : indices of the chosen features, best first
    votes_ : votes of every feature
    self_normalising_ : whether the model sets the features against one another
    """

    def __init__(
        self,
        size: int | str = 20,
        *,
        selectors: Algorithms = SELECTORS,
        fitness: Algorithms | BaseEstimator = FITNESS,
        space: str = DEFAULT.space,
        pool: int = DEFAULT.pool,
        max_genes: int = DEFAULT.max_genes,
        evaluations: int = DEFAULT.evaluations,
        rounds: int = DEFAULT.rounds,
        subsample: float = DEFAULT.subsample,
        loss: str = DEFAULT.loss,
        self_normalising: bool | str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.selectors = selectors
        self.fitness = fitness
        self.space = space
        self.pool = pool
        self.max_genes = max_genes
        self.evaluations = evaluations
        self.rounds = rounds
        self.subsample = subsample
        self.loss = loss
        self.self_normalising = self_normalising
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each sample's patient; a patient stays in one inner fold."""
        if getattr(getattr(y, "dtype", None), "names", None):
            raise ValueError("y is a structured array, such as (event, time). Give classes.")
        X, y = validate_data(self, X, y, dtype=[np.float32, np.float64], ensure_min_samples=4)
        check_classification_targets(y)
        check_consistent_length(X, groups)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class; at least two are needed.")
        # The workflow's order of classes and its seed, so that both choose the same panel.
        written = self.classes_.astype(str).tolist()
        names = default_order(written)
        self._places = np.array([names.index(name) for name in written])
        outcome = Classes(self._places[codes], np.array(names))
        seed = derive_seed(self._seed(), *plan_comparisons(names, "all"))

        values, patients = np.ascontiguousarray(X.T, np.float32), patient_numbers(groups, len(y))
        together = find_groups(values, patients, outcome.labels, declared=groups is not None)
        if together.max() == 0:
            raise ValueError("All samples are one patient's or copies, so no fold can be held out.")
        recipe = Recipe.model_validate(
            {
                "search": self._search(),
                "consensus": {"size": self.size},
                "self_normalising": self.self_normalising,
            }
        )
        settings = Choosing(search=recipe.search, consensus=recipe.consensus, final=recipe.final)
        found = detect_scale(values)
        # A selector alone does not know that the next step will set genes against one another.
        units = Units.of(
            values,
            found.scale == "as_is" and found.logged and is_classifier(self),
            recipe.shared_scale,
        )
        training, none = Samples.of(values, outcome, together, units=units), np.zeros(0, int)
        choice = run_split(training, none, settings, seed, ALL_SAMPLES, starmap=self._map)
        self.model_, self.panel_ = choice.model, choice.panel
        self.self_normalising_ = choice.training.units.shared
        self.votes_ = np.zeros(self.n_features_in_, dtype=int)
        self.votes_[choice.ballot.pool] = choice.ballot.votes()
        return self

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _search(self) -> Search:
        settings = {
            k: v for k, v in self.get_params(deep=False).items() if k in Search.model_fields
        }
        if isinstance(self.fitness, BaseEstimator):
            settings["fitness"] = {type(self.fitness).__name__: {"estimator": self.fitness}}
        return Search(**settings)

    def _map(self, function: Callable[..., Selection], calls: list[tuple]) -> list[Selection]:
        return Parallel(self.n_jobs)(delayed(function)(*arguments) for arguments in calls)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.panel_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class PanelClassifier(ClassifierMixin, SearchSelector):
    """The workflow's `panel` model: a calibrated ridge logistic regression on the voted features.

    It takes the parameters of `SearchSelector`, and selects features in the same way.
    """

    def _predict(self, X: Any) -> Prediction:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, reset=False).T[self.panel_])

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict(X).scores[:, self._places]

    def predict(self, X: Any) -> np.ndarray:
        decisions = self._predict(X).decisions
        return self.classes_[self._places.argsort()[decisions]]
