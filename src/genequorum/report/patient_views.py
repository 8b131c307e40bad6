"""The tables of who was studied, and of what was said of each of them."""

import pandas as pd

from genequorum.report.names import listed
from genequorum.results.layout import ANALYSED, IN_CLASS, PATIENTS, READ
from genequorum.results.load import ComparisonResults, Results


def flow(tables: Results, role: str) -> pd.DataFrame:
    """A column for each cohort, and for each group of recipes that used the same samples."""
    steps = tables.sample_flow[tables.sample_flow["role"] == role]
    if steps.empty:
        return steps
    fixed = {READ: "Read", ANALYSED: "Analysed"}
    labels = steps["step"].map(fixed).fillna("Left out: " + steps["step"])
    steps = steps.assign(
        label=labels.mask(steps["step"] == IN_CLASS, "Of these, " + steps["class"]),
        place=steps["step"].map({READ: 0, ANALYSED: 2, IN_CLASS: 3}).fillna(1),
    )
    rows = steps.sort_values("place", kind="stable")["label"].unique()
    columns = {}
    for cohort, own in steps.groupby("cohort", sort=False):
        alike: dict[tuple, list[str]] = {}
        for recipe, counts in own.groupby("recipe", sort=False):
            counts = counts.set_index("label")["samples"].reindex(rows, fill_value=0)
            alike.setdefault(tuple(counts), []).append(recipe)
        name = cohort if steps["cohort"].nunique() > 1 or role == "external" else "Samples"
        for counts, recipes in alike.items():
            columns[name + f", recipe {', '.join(recipes)}" * (len(alike) > 1)] = counts
    if role == "training" and len(columns) == steps["cohort"].nunique() > 1:
        columns["All cohorts"] = tuple(map(sum, zip(*columns.values(), strict=True)))
    return pd.DataFrame(columns, rows).reset_index(names="Step", allow_duplicates=True)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def characteristics(cohort: pd.DataFrame) -> pd.DataFrame:
    """Of one cohort, with a column for each class."""
    rows: dict[str, dict[str, str]] = {}
    for own in cohort.to_dict("records"):
        label, text = own["characteristic"], f"{own['patients']:,}"
        if own["level"]:
            label, text = f"{label}: {own['level']}", f"{text} ({own['share']:.0%})"
        elif pd.notna(own["median"]):
            text = "{} ({} to {})".format(*(number(own[key]) for key in ("median", "q1", "q3")))
        rows.setdefault(label, {})[own["class"] or "All"] = text
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.reset_index(names="Characteristic", allow_duplicates=True)


def outliers_sentence(tables: Results, several_recipes: bool) -> str:
    """Of one kind of batch, as a sample can be in a plate and a site at once."""
    own = tables.outlying_batches.query("left_out > 0")
    if own.empty:
        return ""
    own = own[own["kind"] == own["kind"].iloc[0]]
    return (
        f"In {listed(own['kind'] + ' ' + own['name'])}, {own['left_out'].sum():,} of the "
        f"{own['samples'].sum():,} samples were left out as FFPE or later aliquots"
        f"{', by the recipes that keep one aliquot' * several_recipes}."
    )


def size(tables: Results) -> str:
    """The training samples that were analysed, which can differ by recipe, and their patients."""
    steps, people = tables.sample_flow, tables.characteristics
    analysed = steps[(steps["role"] == "training") & (steps["step"] == ANALYSED)]
    everyone = (people["class"] == "") & (people["characteristic"] == PATIENTS)
    people = people[everyone & people["cohort"].isin(analysed["cohort"])].drop_duplicates("cohort")
    counts = analysed.groupby("recipe")["samples"].sum()
    samples = " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))
    by_recipe = ", by recipe," if counts.nunique() > 1 else ""
    return f"{samples} samples{by_recipe} from {people['patients'].sum():,} patients"


def predictions(result: ComparisonResults) -> pd.DataFrame:
    own = result.table("patients")
    table = {"Sample": own["sample"]}
    if not own["patient"].equals(own["sample"]):
        table["Patient"] = own["patient"]
    if own["cohort"].nunique() > 1:
        table["Cohort"] = own["cohort"]
    if result.kind == "classes":
        wrong = own["times_wrong"].astype(str) + " of " + own["repeats"].astype(str)
        table |= {"True class": own["truth"], "Prediction": own["prediction"], "Wrong in": wrong}
        table |= {"Score": own["score"], "Probability of the true class": own["p_truth"]}
    elif result.kind == "survival":
        table |= {"Outcome": own["truth"], "Time": own["time"].map("{:g}".format)}
        table |= {"Risk group": own["prediction"], "Score": own["score"]}
        table["Discordance"] = own["discordance"]
    else:
        table |= {"Observed": own["truth"], "Prediction": own["prediction"], "Error": own["error"]}
    return pd.DataFrame(table)


def misses_sentence(result: ComparisonResults) -> str:
    own = result.table("patients")
    repeats = own["repeats"].iloc[0]
    always, ever = (own["times_wrong"] == repeats).sum(), (own["times_wrong"] > 0).sum()
    if repeats == 1:
        return f"Of {len(own):,} samples, the panel misclassified {always:,}."
    return (
        f"Each of the {len(own):,} samples was held out {repeats} times. The panel misclassified "
        f"{always:,} every time, and another {ever - always:,} only sometimes."
    )
