"""The default recipe against the t-test and the lasso: python benchmarks/quality.py DATA_FOLDER"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import real_cases, simulated_cases
from sklearn.utils.parallel import Parallel, delayed

from genequorum.evaluate.estimates import Evaluation
from genequorum.evaluate.summary import Scores
from genequorum.inference.stability import nogueira
from genequorum.model.split import search_and_vote
from genequorum.search.screen import settle
from genequorum.splits.folds import fold_masks
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Recipe

RECIPE = Recipe(baselines={"methods": ["t_test", "lasso"]})
SEED = 1


def measure(name: str, data: Samples, folds: np.ndarray) -> dict:
    ballots = [
        [search_and_vote(settle(data.hold_out(test)[0]), RECIPE.search, None, SEED, split)]
        for split, test in enumerate(fold_masks(folds), 1)
    ]
    evaluation = Evaluation(data, np.zeros(0, int), [[], *ballots], RECIPE, SEED)
    table = Scores(evaluation.held_out(folds)).table()
    in_folds = [own["genes"] for own in evaluation.chosen.values()]
    chosen = {model: [genes[model] for genes in in_folds] for model in in_folds[0]}
    aucs = table[table["metric"] == "auc"].set_index("model")
    row = {"set": name}
    row |= {model: aucs["value"][model] for model in ("panel", "t_test", "lasso")}
    for model in ("t_test", "lasso"):
        gain, low, high = aucs.loc[model, ["panel_gain", "gain_low", "gain_high"]]
        row[f"panel − {model}"] = f"{gain:+.3f} ({low:+.3f}, {high:+.3f})"
    row["balanced accuracy"] = table.query("metric == 'balanced_accuracy'")["value"].iloc[0]
    row["first 12 genes"] = aucs["value"]["12"]
    row["lasso genes"] = aucs["genes"]["lasso"]
    stable = {m: nogueira(chosen[m], len(data.values)) for m in ("panel", "t_test", "lasso")}
    return row | {f"{model} stability": value for model, value in stable.items()}


if __name__ == "__main__":
    for cases in (real_cases(Path(sys.argv[1]), SEED), simulated_cases(SEED)):
        results = pd.DataFrame(Parallel(-1)(delayed(measure)(*case) for case in cases))
        results = results.set_index("set")
        results.loc["mean"] = results.mean(numeric_only=True)
        print(results.to_markdown(floatfmt=".3f").replace("nan", "   "), end="\n\n")
