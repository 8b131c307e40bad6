"""What the report calls models and metrics."""

import re

BASELINES = {
    "majority": "Majority class",
    "t_test": "Top t-test genes",
    "lasso": "Tuned lasso",
    "random_panel": "Random panels",
    "random_search": "Random search",
    "clinical": "Clinical covariates",
}
MODELS = BASELINES | {
    "panel": "Panel",
    "borda": "Borda fusion",
    "correlation": "Most correlated",
    "learner:forest": "Forest alone",
    "learner:svm": "SVM alone",
    "learner:draw": "Weighted draw",
    "logistic": "Logistic",
}
ESTIMATES = {"held_out": "held-out", "apparent": "apparent"}
METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f_measure": "F-measure",
    "mcc": "MCC",
}


def model_name(model: str) -> str:
    if model.startswith("frequent:"):
        return f"{model_name(model.removeprefix('frequent:'))} (variant)"
    if "+" in model:
        return ", ".join(model_name(part) for part in model.split("+"))
    if votes := re.fullmatch(r"votes(\d+)", model):
        return f"At least {votes[1]} vote{'s' * (votes[1] != '1')}"
    return MODELS.get(model, model.rpartition(".")[2] if "." in model else model.upper())
