"""A linear model's score as an equation, for a lab that does not run genequorum."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from genequorum.model.learners import Linear

if TYPE_CHECKING:
    from genequorum.model.frozen import FrozenModel


class Equation(NamedTuple):
    """A score for each class: weights x log2 values, plus an intercept.

    In a pair the other class scores zero, so that the positive class's score is its log odds.
    Survival has one score, the risk, and so has a measured value.
    """

    weights: np.ndarray
    intercepts: np.ndarray
    cutoffs: np.ndarray


def equation_of(frozen: FrozenModel) -> Equation | None:
    model, calibration = frozen.model(), frozen.calibration()
    if not isinstance(model.learner, Linear) or not frozen.genes:
        return None
    weights = calibration.slope * model.learner.weights / model.transform.divisors
    offsets = 0 if frozen.outcome == "survival" else calibration.offsets
    intercepts = calibration.slope * model.learner.intercepts + offsets
    intercepts = intercepts - weights @ model.transform.scaling.mean
    parts = (weights, intercepts, calibration.slope * calibration.cutoffs + offsets)
    if frozen.outcome != "classes":
        return Equation(*parts)
    base = 1 - frozen.focus if len(weights) == 2 else None
    return Equation(*(own - (own.mean(axis=0) if base is None else own[base]) for own in parts))


def spreadsheet_formula(
    weights: np.ndarray, intercept: float, scale: str, pseudocount: float
) -> str:
    """For the panel's values in column B, from row 2 down, in the order of the card."""
    cells, whole = [f"B{row}" for row in range(2, len(weights) + 2)], f"B2:B{len(weights) + 1}"
    sign = "-" * (scale == "ct")
    if scale in ("counts", "linear"):
        logs = [f"LOG({cell}+{pseudocount}*AVERAGE({whole}),2)" for cell in cells]
    elif pseudocount:
        mean = f"SUMPRODUCT(2^({sign}{whole}))/{len(cells)}"
        logs = [f"LOG(2^({sign}{cell})+{pseudocount}*{mean},2)" for cell in cells]
    else:
        logs = [f"({sign}{cell})" for cell in cells]
    return f"={intercept:.9g}" + "".join(
        f"{w:+.9g}*{log}" for w, log in zip(weights, logs, strict=True)
    )


def r_code(frozen: FrozenModel, equation: Equation, pseudocount: float) -> list[str]:
    def vector(values: object) -> str:
        # JSON's strings are R's too, so a name stays text whatever it holds.
        return f"c({json.dumps(values)[1:-1]})"

    weights, intercepts, cutoffs = (own.round(9).tolist() for own in equation)
    score = f"drop(weights %*% logs) + {vector(intercepts)}"
    ending = {
        "classes": [
            f"  score <- setNames({score}, {vector(frozen.classes)})",
            f"  call <- names(which.max(score - {vector(cutoffs)}))",
            "  list(call = call, score = score, probability = exp(score) / sum(exp(score)))",
        ],
        "survival": [
            f"  risk <- {score}",
            f"  survival <- exp(-exp(risk + {vector(frozen.offsets)}))",
            f"  names(survival) <- {vector(frozen.horizons)}",
            f'  group <- if (risk > {cutoffs[0]}) "high" else "low"',
            "  list(risk = risk, risk_group = group, survival = survival)",
        ],
        "value": [f"  {score}"],
    }
    return [
        f"genes <- {vector(frozen.ids)}",
        f"weights <- rbind({', '.join(map(vector, weights))})",
        f'panel_predict <- function(x, scale = "{frozen.scale}") {{',
        "  x <- as.numeric(if (is.null(names(x))) x else x[genes])",
        "  amounts <- switch(scale, counts = , linear = pmax(x, 0), log2 = 2^x, ct = 2^-x)",
        f"  logs <- log2(amounts + {pseudocount} * mean(amounts))",
        *['  if (any(is.infinite(logs))) stop("A gene is zero: use genequorum predict.")']
        * (not pseudocount),
        *ending[frozen.outcome],
        "}",
    ]
