"""The same search problem, set up for mealpy, mafese and sklearn-genetic-opt."""

import math
import random
import time
import warnings
from contextlib import suppress

import mealpy
import numpy as np
from mafese import MhaSelector
from mafese.utils.mealpy_util import FeatureSelectionProblem
from searches import SIZE_PENALTY, Problem
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn_genetic import GAFeatureSelectionCV

warnings.filterwarnings("ignore", "A class named")  # DEAP, on every fit after the first

ESTIMATORS = {
    "knn": KNeighborsClassifier(5),
    "nb": GaussianNB(),
    "svm": SVC(gamma="auto"),
    "dt": DecisionTreeClassifier(random_state=0),
}
# mealpy's counterpart of each selector. Its own defaults stand, except those that are far off
# for a box of side 1, costs below 1 and a panel of 20.
OPTIMISERS = {
    "abc": (mealpy.ABC.OriginalABC, {}),
    "aco": (mealpy.ACOR.OriginalACOR, {}),
    "wca": (mealpy.WCA.OriginalWCA, {}),
    "sa": (mealpy.SA.GaussianSA, {"temp_init": 1, "cooling_rate": 0.97, "scale": 0.01}),
    "hs": (mealpy.HS.OriginalHS, {"c_r": 0.99}),
    "tlbo": (mealpy.TLO.OriginalTLO, {}),
    "de": (mealpy.DE.OriginalDE, {"wf": 0.5, "cr": 0.3}),
    "ga": (mealpy.GA.BaseGA, {"pm": 0.01}),
}


class Refitted:
    """A problem as the peers score it."""

    def __init__(self, problem: Problem) -> None:
        self.table, self.labels = np.asfortranarray(problem.values.T), problem.labels
        self.folds, self.classifier = problem.folds, problem.classifier
        self.max_genes = problem.max_genes

    def cost(self, genes: np.ndarray) -> float:
        estimator, splits = ESTIMATORS[self.classifier], PredefinedSplit(self.folds)
        wrong = cross_val_predict(estimator, self.table[:, genes], self.labels, cv=splits)
        error = (wrong != self.labels).mean()
        return (1 - SIZE_PENALTY) * error + SIZE_PENALTY * len(genes) / self.table.shape[1]

    def genes_at(self, position: np.ndarray) -> np.ndarray:
        count = np.clip((position > 0.5).sum(), 1, self.max_genes)
        return np.sort(np.argsort(-position, kind="stable")[:count])


class BudgetSpent(Exception):
    pass


class Meter:
    """Stops a peer at its budget. The clock starts at the first evaluation, so set-up is free."""

    def __init__(self, budget: int) -> None:
        self.budget, self.spent = budget, 0
        self.marks: list[tuple[float, float]] = []  # the time and cost of each subset scored
        self.started = self.seconds_each = math.nan

    def spend(self) -> None:
        if self.spent == 0:
            self.started = time.process_time()
        if self.spent == self.budget:
            self.seconds_each = (time.process_time() - self.started) / len(self.marks)
            raise BudgetSpent
        self.spent += 1

    def mark(self, cost: float) -> float:
        self.marks.append((time.process_time() - self.started, cost))
        return cost

    def score(self, problem: Refitted, position: np.ndarray) -> float:
        self.spend()
        return self.mark(problem.cost(problem.genes_at(position)))


def optimiser(selector: str, evaluations: int) -> mealpy.Optimizer:
    kind, settings = OPTIMISERS[selector]
    if selector == "sa":
        return kind(epoch=evaluations, **settings)
    population = 20 if evaluations >= 100 else 10
    return kind(epoch=evaluations // population + 2, pop_size=population, **settings)


def run_mealpy(problem: Refitted, selector: str, evaluations: int, seed: int) -> Meter:
    meter, genes = Meter(evaluations), problem.table.shape[1]
    task = {
        "obj_func": lambda position: meter.score(problem, position),
        "bounds": mealpy.FloatVar(lb=[0.0] * genes, ub=[1.0] * genes),
        "minmax": "min",
        "log_to": None,
    }
    with suppress(BudgetSpent):
        optimiser(selector, evaluations).solve(task, seed=seed)
    return meter


def run_mafese(problem: Refitted, evaluations: int, seed: int) -> Meter:
    meter = Meter(evaluations)

    class OnOurFolds(FeatureSelectionProblem):
        """mafese scores on a single split, and has no limit on size, unless told otherwise."""

        def obj_func(self, solution: np.ndarray) -> list[float]:
            return [-meter.score(problem, self.decode_solution(solution)["my_var"]), 0, 0]

    selector = MhaSelector(optimizer=optimiser("ga", evaluations), seed=seed, verbose=False)
    with suppress(BudgetSpent):
        selector.fit(problem.table, problem.labels, fs_problem=OnOurFolds)
    return meter


def run_genetic(problem: Refitted, evaluations: int, seed: int) -> Meter:
    meter = Meter(evaluations)

    class Metered(GAFeatureSelectionCV):
        def evaluate(self, individual: list[int]) -> list[float]:
            meter.spend()
            known = len(self.fitness_cache)
            accuracy, size = super().evaluate(individual)
            if len(self.fitness_cache) > known:  # not a subset that it remembered
                meter.mark(
                    (1 - SIZE_PENALTY) * (1 - accuracy) + SIZE_PENALTY * size / len(individual)
                )
            return [accuracy, size]

    random.seed(seed)
    selector = Metered(
        ESTIMATORS[problem.classifier],
        cv=PredefinedSplit(problem.folds),
        scoring="accuracy",
        population_size=20 if evaluations >= 100 else 10,
        generations=10 * evaluations,
        # These are also chances for each gene: at the default, a mutation flips 80% of them.
        crossover_probability=0.5,
        mutation_probability=0.01,
        max_features=problem.max_genes,
        verbose=False,
    )
    with suppress(BudgetSpent):
        selector.fit(problem.table, problem.labels)
    return meter
