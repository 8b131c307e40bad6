"""The numbers behind the figures that the other tables do not hold."""

import numpy as np
import pandas as pd

from genequorum.results.components import principal_components
from genequorum.results.findings import Findings
from genequorum.splits.cohorts import aligned
from genequorum.splits.comparison import ALL_SAMPLES

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
WITH_CURVES = ("panel", "borda", "t_test", "lasso", "clinical", "panel+clinical")
MOST_SHOWN = 20


def sensitivities(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """One ROC curve, at the `FALSE_POSITIVE_RATES`."""
    steps = np.unique(-scores, return_inverse=True)[1] + 1
    rates = [np.bincount(steps, side).cumsum() / side.sum() for side in (~truth, truth)]
    return np.interp(FALSE_POSITIVE_RATES, *rates)


def roc_table(findings: Findings) -> pd.DataFrame:
    """The headline estimate's curves, averaged over folds like the AUC."""
    predictions, curves = next(iter(findings.predictions.values())), {}
    labels = range(len(findings.classes)) if findings.positive is None else [findings.positive]
    for label in labels if findings.outcome.kind == "classes" else []:
        truth = predictions.outcome.strata == label
        tests = [(at, own) for at, _, _, own in predictions.cells() if 0 < truth[own].mean() < 1]
        for method, scores in zip(predictions.methods, predictions.scores, strict=True):
            if tests and (method.label in WITH_CURVES or method.role in ("consensus", "signature")):
                own = [sensitivities(scores[at, test, label], truth[test]) for at, test in tests]
                curve = {
                    "false_positive_rate": FALSE_POSITIVE_RATES,
                    "sensitivity": np.mean(own, 0),
                }
                curves[method.label, findings.classes[label]] = pd.DataFrame(curve)
    if not curves:
        return pd.DataFrame(columns=["model"])
    return pd.concat(curves, names=["model", "class"]).reset_index(["model", "class"])


def convergence_table(findings: Findings) -> pd.DataFrame:
    search, rows = findings.recipe.search, []
    for cell in (
        (selector, fitness) for selector in search.selectors for fitness in search.fitness
    ):
        own = (
            s
            for s in findings.selections
            if (s.selector, s.classifier, s.split) == (*cell, ALL_SAMPLES)
        )
        trace = np.mean([one.trace for one in own], axis=0)
        spent = np.linspace(0, search.evaluations, len(trace) + 1)[1:]
        rows += [(*cell, *point) for point in zip(spent, trace, strict=True)]
    return pd.DataFrame(rows, columns=["selector", "classifier", "evaluations", "cost"])


def plotted_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    outcome = findings.outcome
    values, classes = aligned(findings.samples.values, outcome), outcome.names[outcome.strata]
    who = {"sample": findings.sample_table.index.to_numpy(), "class": classes}
    sets = {"": values} | {
        name: values[own] for name, (own, _) in findings.gene_lists().items() if len(own) > 1
    }
    components = [
        principal_components(own).assign(gene_list=name, genes=len(own), **who)
        for name, own in sets.items()
    ]
    shown = pd.DataFrame(values[findings.panel[:MOST_SHOWN]].T).rename(columns=lambda at: at + 1)
    return {
        "roc": roc_table(findings),
        "convergence": convergence_table(findings),
        "pca": pd.concat(components),
        "panel_values": shown.add_prefix("rank_").assign(**who),
    }
