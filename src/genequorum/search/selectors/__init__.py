"""Selectors: plain functions that spend an objective's budget on positions in [0, 1]^d.

A parameter whose default is None is scaled to the space, the costs or the budget.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from math import inf
from numbers import Real
from typing import Any

from genequorum.errors import InputError
from genequorum.search.fitness import check_parameters

# name: title. The module of that name holds the function `search`.
SELECTORS = {
    "abc": "Artificial bee colony",
    "aco": "Ant colony optimisation",
    "wca": "Water cycle algorithm",
    "sa": "Simulated annealing",
    "hs": "Harmony search",
    "tlbo": "Teaching-learning-based optimisation",
    "de": "Differential evolution",
    "ga": "Genetic algorithm",
    "goa": "Grasshopper optimisation",
    "pso": "Particle swarm optimisation",
    "gwo": "Grey wolf optimiser",
    "woa": "Whale optimisation algorithm",
    "alo": "Ant lion optimiser",
    "random": "Random search",
}

# Counts are whole numbers with these least values. Shares are at most 1. Nothing is negative.
_COUNTS = {"population": 4, "limit": 1, "moves": 1, "rivers": 1}
_SHARES = {
    *("cooling", "crossover", "evaporation", "memory_rate"),
    *("modification", "mutation", "pitch_rate", "pressure"),
}


def selector_parameters(name: str) -> dict[str, Any]:
    """Every parameter that the selector takes, with its default."""
    parameters = inspect.signature(_function(name)).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def load_selector(name: str, parameters: Mapping[str, Any]) -> Callable[..., None]:
    """The selector as a function of (objective, rng), after checking its parameters."""
    check_parameters(name, dict(parameters), selector_parameters(name))
    given = {key: _checked(name, key, v) for key, v in parameters.items() if v is not None}
    return partial(_function(name), **given)


def _function(name: str) -> Callable[..., None]:
    if name not in SELECTORS:
        raise InputError(f"Unknown selector {name!r}. Choose from {', '.join(SELECTORS)}.")
    return import_module(f"{__name__}.{name}").search


def _checked(name: str, key: str, value: Any) -> float:
    least, most = _COUNTS.get(key, 0), 1 if key in _SHARES else inf
    number = float(value) if isinstance(value, Real) else inf
    if not least <= number <= most or number == inf or (key in _COUNTS and number % 1):
        kind = "a whole number" if key in _COUNTS else "a number"
        span = f"from {least}" + (f" to {most}" if most < inf else "")
        raise InputError(f"{name}: {key} must be {kind} {span}, not {value!r}.")
    return int(number) if key in _COUNTS else number
