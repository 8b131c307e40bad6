"""What the held-out models said of each sample, over all repeats of the folds."""

import numpy as np
import pandas as pd

NAMES = ["cohort", "sample", "patient"]
COLUMNS = [*NAMES, "truth", "prediction", "score"]


def usual_calls(decisions: np.ndarray) -> np.ndarray:
    """Of repeats x samples, each sample's commonest call. A tie goes to the earlier repeat."""
    agreeing = (decisions[:, None] == decisions).sum(axis=1)
    return decisions[agreeing.argmax(axis=0), np.arange(decisions.shape[1])]


def surprise(table: pd.DataFrame) -> pd.Series:
    """How far a risk's rank lies from the outcome's. Censoring shows only a least survival."""
    ranks = table.groupby("cohort")[["score", "time"]].rank(pct=True)
    too_high = ranks["score"] - (1 - ranks["time"])
    return too_high.abs().where(table["event"] == 1, too_high.clip(0))


def patient_table(repeats: list[pd.DataFrame], kind: str) -> pd.DataFrame:
    """`repeats` are the rows of predictions.tsv. The samples that fared worst come first."""
    if repeats[0].empty:
        return pd.DataFrame(columns=COLUMNS)
    table = repeats[0][[*NAMES, "truth"]].copy()

    def stacked(column: str) -> np.ndarray:
        return np.array([own[column].to_numpy() for own in repeats])

    calls = stacked("prediction")
    table["prediction"] = calls.mean(axis=0) if kind == "value" else usual_calls(calls)
    table["score"] = stacked("score").mean(axis=0)
    if kind == "classes":
        truth = table["truth"].to_numpy()
        table["p_truth"] = sum(
            (truth == name) * stacked(f"p_{name}").mean(axis=0) for name in np.unique(truth)
        )
        table["times_wrong"] = (calls != truth).sum(axis=0)
        badness = table["times_wrong"] - table["p_truth"] / 2
    elif kind == "survival":
        table = table.join(repeats[0][["time", "event"]])
        table["discordance"] = badness = surprise(table)
    else:
        table["error"] = table["prediction"] - table["truth"]
        badness = table["error"].abs()
    return table.assign(repeats=len(repeats)).iloc[np.argsort(-badness.to_numpy(), kind="stable")]
