"""What every registered selector must do."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from known_truth import classes_of
from planted import cohort

from genequorum.errors import InputError
from genequorum.search.objective import FunctionObjective, SubsetObjective
from genequorum.search.run import minimise, run_search
from genequorum.search.selectors import SELECTORS, load_selector, selector_parameters
from genequorum.search.spaces import AnySubset, Capped

every_selector = pytest.mark.parametrize("selector", SELECTORS)
every_real_selector = pytest.mark.parametrize("selector", [s for s in SELECTORS if s != "random"])
both_spaces = pytest.mark.parametrize("max_genes", [8, None])


def search(data, selector, seed=0, **settings):
    defaults = {"classifier": "nb", "evaluations": 200, "loss": "brier", "size_penalty": 0.01}
    rng = np.random.default_rng(seed)
    values, labels, folds = data
    return run_search(
        values, classes_of(labels), folds, selector=selector, rng=rng, **defaults | settings
    )


@every_selector
@both_spaces
@pytest.mark.parametrize("evaluations", [1, 7, 233])
def test_keeps_to_the_budget_and_records_its_convergence(selector, max_genes, evaluations):
    found = search(cohort(0), selector, max_genes=max_genes, evaluations=evaluations)
    assert len(found.trace) == found.scored + found.remembered + found.skipped == evaluations
    assert (np.diff(found.trace) <= 0).all()
    assert found.trace[-1] == found.cost < 1
    assert 1 <= len(found.genes) <= (max_genes or 30)
    assert (np.diff(found.genes) > 0).all()


@every_selector
@both_spaces
def test_the_seed_alone_decides_the_search(selector, max_genes):
    first, again, other = (search(cohort(1), selector, s, max_genes=max_genes) for s in (0, 0, 1))
    np.testing.assert_array_equal(first.genes, again.genes)
    np.testing.assert_array_equal(first.trace, again.trace)
    assert (first.trace != other.trace).any()


@every_selector
@both_spaces
@pytest.mark.parametrize("genes", [1, 2, 5])
def test_never_returns_an_empty_set(selector, max_genes, genes):
    found = search(cohort(2, genes=genes), selector, max_genes=max_genes, size_penalty=1.0)
    assert len(found.genes) == 1


@every_selector
@both_spaces
def test_skipping_changes_nothing_but_the_work(selector, max_genes, monkeypatch):
    data = cohort(3, planted=30, effect=5)
    settings = {"max_genes": max_genes, "loss": "error", "evaluations": 400}
    quick = search(data, selector, **settings)
    call = SubsetObjective.__call__
    monkeypatch.setattr(SubsetObjective, "__call__", lambda self, rows, *_, **__: call(self, rows))
    full = search(data, selector, **settings)
    assert full.skipped == 0
    np.testing.assert_array_equal(quick.trace, full.trace)


@cache
def distance_from_optimum(selector, space):
    """Over 12 runs, the mean of a cost that is 0 on one known subset."""
    costs = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        wanted = rng.permutation(100) < (20 if space == "panel" else 50)
        objective = FunctionObjective(
            Capped(100, 20) if space == "panel" else AnySubset(100),
            1000,
            lambda mask, wanted=wanted: np.count_nonzero(mask != wanted),
        )
        load_selector(selector, {})(objective, rng)
        costs.append(objective.best_cost)
    return np.mean(costs)


@every_real_selector
@pytest.mark.parametrize("space", ["panel", "genome"])
def test_defaults_clearly_beat_random_search(selector, space):
    assert distance_from_optimum(selector, space) < 0.85 * distance_from_optimum("random", space)


@every_real_selector
@both_spaces
def test_finds_planted_genes(selector, max_genes):
    data = cohort(4, genes=60, samples=200, planted=6, effect=1.2)
    found = search(data, selector, max_genes=max_genes, evaluations=1000)
    assert (found.genes < 6).sum() >= 4


@every_real_selector
def test_minimises_a_continuous_function(selector):
    def distance(point):
        return np.linalg.norm(point - [0.2, 0.9, 0.6])

    rng = np.random.default_rng(0)
    point, cost = minimise(distance, 3, selector=selector, evaluations=600, rng=rng)
    assert cost == distance(point) < 0.08


@every_selector
@pytest.mark.parametrize("extreme", [0, 1])
def test_runs_inside_the_box_at_the_edges_of_its_parameters(selector, extreme):
    counts = {"population": 4 + extreme, "limit": 1, "moves": 1, "rivers": 1 + 50 * extreme}
    parameters = {name: counts.get(name, extreme) for name in selector_parameters(selector)}
    seen = []
    minimise(
        lambda point: seen.append(point) or point.sum(),
        2,
        selector=selector,
        evaluations=90,
        rng=np.random.default_rng(0),
        selector_parameters=parameters,
    )
    assert len(seen) == 90
    assert 0 <= np.min(seen) <= np.max(seen) <= 1


@pytest.mark.parametrize(
    ("selector", "parameters", "message"),
    [
        ("bees", {}, "Choose from abc"),
        ("de", {"mutation": 0.1}, "It takes population, crossover, weight"),
        ("de", {"population": 3}, "whole number from 4"),
        ("ga", {"population": 10.5}, "whole number"),
        ("ga", {"crossover": 80}, "from 0 to 1"),
        ("sa", {"temperature": "hot"}, "must be a number"),
        ("sa", {"temperature": float("nan")}, "must be a number"),
    ],
)
def test_bad_settings_are_named(selector, parameters, message):
    with pytest.raises(InputError, match=message):
        load_selector(selector, parameters)


def test_checking_settings_imports_no_slow_library():
    program = (
        "import sys\n"
        "from genequorum.search import fitness, selectors\n"
        "[selectors.selector_parameters(name) for name in selectors.SELECTORS]\n"
        "[fitness.classifier_parameters(name) for name in ('nb', 'svm', 'dt', 'knn')]\n"
        "print(sorted({'numba', 'scipy', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
