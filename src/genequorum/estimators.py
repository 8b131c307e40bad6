"""scikit-learn estimators over the functions that the workflow runs."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from genequorum.classes.comparisons import plan_comparisons
from genequorum.cohort.build import ONE_CLASS
from genequorum.cohort.order import default_order
from genequorum.model.split import run_split
from genequorum.outcome import STRATA, Outcome, Prediction
from genequorum.outcomes.build import outcome_of
from genequorum.search.selection import Selection
from genequorum.seeds import derive_seed
from genequorum.source.scale import detect_scale
from genequorum.splits.cohorts import cohort_masks
from genequorum.splits.comparison import ALL_SAMPLES
from genequorum.splits.groups import groups_in_cohorts, merge_groups
from genequorum.splits.samples import Samples
from genequorum.splits.units import Units
from genequorum.study.recipe import SELECTORS, Choosing, Recipe, Search

Algorithms = str | Sequence[str] | Mapping[str, Mapping[str, Any]]
DEFAULT = Search()
FLOATS = [np.float32, np.float64]


def patient_numbers(groups: Any, count: int) -> np.ndarray:
    """A missing or blank id is its own patient."""
    if groups is None:
        return np.arange(count)
    names = np.char.strip(np.asarray(groups).astype(str))
    blank = np.isin(names, ["", "nan", "None", "<NA>"])
    return np.where(blank, -1 - np.arange(count), np.unique(names, return_inverse=True)[1])


def is_structured(y: Any) -> bool:
    return bool(getattr(getattr(y, "dtype", None), "names", None))


def survival_table(y: Any) -> pd.DataFrame:
    if not is_structured(y) or len(y.dtype.names) != 2:
        raise ValueError(
            "y must be a structured array of (event, time), as scikit-survival's Surv makes."
        )
    events, times = (np.asarray(y[name], float) for name in y.dtype.names)
    if not np.isin(events, (0, 1)).all() or not (np.isfinite(times) & (times >= 0)).all():
        raise ValueError(
            "y must hold the event (true or false) first, and then a time of 0 or more."
        )
    return pd.DataFrame({"time": times, "event": events == 1})


class SearchSelector(SelectorMixin, BaseEstimator):
    """Keep the features that most metaheuristic searches vote for.

    `X` is samples x features, already normalised (log-CPM, say). `y` is classes, measured values,
    or an array of (event, time). The parameters are those of a recipe's `search` and `consensus`
    sections; for classes, `fitness` also takes scikit-learn classifiers.

    Attributes
    ----------
    panel_ : indices of the chosen features, best first
    votes_ : votes of every feature
    self_normalising_ : whether the model sets the features against one another
    """

    _kind = ""  # of outcome. A selector alone takes any.

    def __init__(
        self,
        size: int | str = 20,
        *,
        selectors: Algorithms = SELECTORS,
        fitness: Algorithms | BaseEstimator | None = None,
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

    def fit(self, X: Any, y: Any, groups: Any = None, cohorts: Any = None) -> Self:
        """`groups` names each sample's patient, and `cohorts` the study that it comes from."""
        X, table, names = self._read(X, y)
        check_consistent_length(X, table, groups, cohorts)
        numbers, studies = pd.factorize(
            np.zeros(len(X)) if cohorts is None else np.asarray(cohorts)
        )
        if (numbers < 0).any():
            raise ValueError("cohorts has a missing entry. Name each sample's cohort.")
        outcome = outcome_of(table, numbers, names)
        for name, own in zip(studies.tolist(), cohort_masks(numbers), strict=True):
            if outcome.kind == "classes" and len(np.unique(outcome.strata[own])) < 2:
                raise ValueError(f"Cohort {name!r} holds one class. {ONE_CLASS}")
        recipe = Recipe.model_validate(
            {
                "search": self._search(),
                "consensus": {"size": self.size},
                "self_normalising": self.self_normalising,
            }
        ).for_outcome(outcome.kind)
        settings = Choosing(search=recipe.search, consensus=recipe.consensus, final=recipe.final)
        # The workflow's order of classes and its seed, so that both choose the same panel.
        seed = derive_seed(self._seed(), *plan_comparisons(names, "all", kind=outcome.kind))
        training = self._samples(X, outcome, groups, recipe.shared_scale)
        choice = run_split(
            training, np.zeros(0, int), settings, seed, ALL_SAMPLES, starmap=self._map
        )
        self.model_, self.panel_ = choice.model, choice.panel
        self.self_normalising_ = choice.training.units.shared
        self.votes_ = np.zeros(self.n_features_in_, dtype=int)
        self.votes_[choice.ballot.pool] = choice.ballot.votes()
        self._horizons = getattr(outcome, "horizons", None)
        return self

    def _read(self, X: Any, y: Any) -> tuple[np.ndarray, pd.DataFrame, list[str]]:
        """The values, the outcome as a cohort's table has it, and the names of its strata."""
        if self._kind == "survival" or (is_structured(y) and not self._kind):
            if (table := survival_table(y))["event"].sum() < 2:
                raise ValueError("y has too few events: at least two are needed.")
            return (
                validate_data(self, X, dtype=FLOATS, ensure_min_samples=4),
                table,
                STRATA["survival"],
            )
        if is_structured(y):
            raise ValueError("y is a structured array, such as (event, time). Use PanelSurvival.")
        X, y = validate_data(
            self, X, y, dtype=FLOATS, ensure_min_samples=4, y_numeric=self._kind == "value"
        )
        if self._kind == "value" or (not self._kind and type_of_target(y) == "continuous"):
            return X, pd.DataFrame({"value": y}), STRATA["value"]
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class; at least two are needed.")
        written = self.classes_.astype(str)
        names = default_order(written.tolist())
        self._places = pd.Index(names).get_indexer(written)
        return X, pd.DataFrame({"class": written[codes]}), names

    def _samples(
        self, X: np.ndarray, outcome: Outcome, groups: Any, shared: bool | None
    ) -> Samples:
        values, patients = np.ascontiguousarray(X.T, np.float32), patient_numbers(groups, len(X))
        declared = np.full(len(X), groups is not None)
        alike = groups_in_cohorts(values, patients, outcome.strata, outcome.cohorts, declared)
        if (together := merge_groups(alike, patients)).max() == 0:
            raise ValueError("All samples are one patient's or copies, so no fold can be held out.")
        blocks = [values if own.all() else values[:, own] for own in cohort_masks(outcome.cohorts)]
        # A selector alone does not know that the next step will set genes against one another.
        records = [
            {"logged": found.scale == "as_is" and found.logged and bool(self._kind)}
            for found in map(detect_scale, blocks)
        ]
        return Samples.of(values, outcome, together, Units.of(blocks, records, shared))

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

    def _predict(self, X: Any) -> Prediction:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, reset=False).T[self.panel_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class PanelClassifier(ClassifierMixin, SearchSelector):
    """The workflow's `panel` model: a calibrated ridge logistic regression on the voted features.

    It takes the parameters of `SearchSelector`, and selects features in the same way.
    """

    _kind = "classes"

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict(X).scores[:, self._places]

    def predict(self, X: Any) -> np.ndarray:
        decisions = self._predict(X).decisions
        return self.classes_[self._places.argsort()[decisions]]


class PanelRegressor(RegressorMixin, SearchSelector):
    """The workflow's `panel` model for a measured value: a ridge on the voted features."""

    _kind = "value"

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X).scores[:, 0]


class PanelSurvival(SearchSelector):
    """The workflow's `panel` model for survival: a ridge Cox model on the voted features.

    `y` is a structured array of (event, time), as scikit-survival has it.
    """

    _kind = "survival"

    def predict(self, X: Any) -> np.ndarray:
        """The risk, as a log hazard ratio against the average training patient."""
        return self._predict(X).scores[:, 0]

    def predict_survival(self, X: Any) -> pd.DataFrame:
        """With a column for each quartile of the training samples' event times."""
        return pd.DataFrame(self._predict(X).scores[:, 1:], columns=self._horizons)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C-index."""
        table, risks = survival_table(y), self._predict(X).scores
        everyone = np.arange(len(table))
        wins, pairs = outcome_of(table, 0 * everyone, [], [1]).concordance(risks, everyone)
        return float(wins[0] / pairs[0])
