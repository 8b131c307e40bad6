"""The first screen: how useful each panel is, in plain words, and what else bears on it."""

from collections.abc import Iterator

import pandas as pd

from genequorum.inference.wording import WORDING
from genequorum.report.names import counted, listed, metric_name, model_names, with_interval
from genequorum.report.pathway_views import distinct, enriched
from genequorum.report.views import in_training_cohorts
from genequorum.results.load import ComparisonResults as Result
from genequorum.study.schema import Study

MOST_LISTED = 5
SECOND_METRICS = ("balanced_accuracy", "r2")  # these fall with a shift that the leading ones miss


def in_sentence(metric: str) -> str:
    return metric_name(metric).replace("Balanced", "balanced")


def found(result: Result) -> pd.Series:
    """The share of each class that the panel finds."""
    own = result.table("classes")
    if result.kind != "classes":
        return pd.Series(dtype=float)
    own = own[(own["model"] == "panel") & (own["estimate"] == result.estimates[0])]
    return own.set_index("class")["sensitivity"].dropna()


def grade(result: Result) -> tuple[str, str]:
    """A style and a label. Signal alone does not make a panel of use."""
    if result.verdict["verdict"] != "signal":
        return "none", "No signal"
    if result.table("panels").empty:
        return "none", "Signal, but no panel"
    if (score := result.score("panel")) is None:
        return "weak", "Signal, panel untested"
    if not result.supported:
        return "none", "Signal, panel unsupported"
    if result.table("confounders")["leads"].any():
        return "weak", "Signal, maybe confounded"
    if score["value"] < WORDING[result.kind].useful:
        return "weak", "Weak signal"
    if (explained := result.score("panel", "r2")) is not None and explained["value"] <= 0:
        return "weak", "Signal, but wrong values"
    if (found(result) < 0.5).any():
        return "weak", "Signal, but misses a class"
    return "signal", "Signal"


def shares_text(shares: pd.Series) -> str:
    def share(name: str) -> str:
        # Neither 100% nor 0% is said of a share that only rounds to it.
        value = min(max(shares[name], 0.01), 0.99) if 0 < shares[name] < 1 else shares[name]
        return f"{value:.0%} of {name}"

    if len(shares) > MOST_LISTED:
        return f"between {share(shares.idxmin())} and {share(shares.idxmax())}"
    return listed(map(share, shares.index))


def achievement(result: Result) -> str:
    if result.kind == "classes":
        return f"finds {shares_text(found(result))}"
    score = result.score("panel", "r2" if result.kind == "value" else "", result.estimates[0])
    assert score is not None
    if result.kind == "survival":
        return f"tells which of two patients has the event first {score['value']:.0%} of the time"
    share = f"{score['value']:.0%}" if score["value"] > 0 else "none"
    return f"explains {share} of the variance in {result.verdict['column']}"


def standing(result: Result) -> str:
    """Against the simple methods, by the interval of the paired difference."""
    simple, names = result.simple_methods.sort_values("value", ascending=False), model_names(result)
    ahead, level = simple[simple["gain_high"] < 0], simple[~(simple["gain_low"] > 0)]
    rival = next(own for own in (ahead, level, simple) if len(own)).iloc[0]
    name = names[rival.name] if rival["role"] == "signature" else names[rival.name].lower()
    named = f"({name}: {metric_name(result.headline)} {rival['value']:z.2f})"
    if len(ahead):
        return f"but a simple method does clearly better {named}"
    if len(level):
        return f"and does not clearly beat the simple methods {named}"
    return f"and clearly beats even the best simple method {named}"


def usefulness(result: Result) -> str:
    if result.table("panels").empty or result.score("panel", "", result.estimates[0]) is None:
        return "No gene got enough votes, so there is no panel to score."
    if result.score("panel") is not None:
        return f"The panel {achievement(result)}, {standing(result)}."
    return (
        f"On the samples that chose its genes the panel {achievement(result)}, which is "
        "optimistic: it was tested neither on new patients nor fairly against simple methods."
    )


def external(result: Result) -> Iterator[str]:
    for cohort, own in result.table("validation").groupby("cohort", sort=False):
        # Without calibration, a foreign cohort can be ranked, but `predict` will not call it.
        refused = own["alignment"].str.startswith("`predict` stops")
        own = own[~refused | (own["metric"] == result.headline)].dropna(subset="value")
        scores = own.drop_duplicates("metric").set_index("metric")
        if result.headline not in scores.index:
            yield f"{cohort} could not be scored"
            continue
        last = scores.loc[result.headline]
        text = f"{cohort} {metric_name(result.headline)} {with_interval(last)}"
        for name in scores.index.intersection(SECOND_METRICS):
            last = scores.loc[name]
            text += f", {in_sentence(name)} {last['value']:z.2f}"
        yield text + " after calibration" * (last["procedure"] == "bridged")


def spread(result: Result) -> str:
    scores = in_training_cohorts(result).query("model == 'panel'").groupby("metric")["value"]
    return "; ".join(
        f"{in_sentence(name)} {own.min():z.2f} to {own.max():z.2f}"
        for name, own in scores
        if name in (result.headline, *SECOND_METRICS)
    )


def confounding(table: pd.DataFrame) -> str:
    leads, untested = table["leads"].astype(bool), table["status"] == "untestable"
    if leads.any():
        return f"{listed(table['confounder'][leads])} may explain the result"
    parts = [f"{counted((~untested).sum(), 'factor')} clear"] * (not untested.all())
    return "; ".join(parts + [f"{name} untestable" for name in table["confounder"][untested]])


def pathways(result: Result) -> str:
    tests = {"ranked_enrichment": "among all genes", "enrichment": "among the chosen genes"}
    tables = {words: enriched(result, name) for name, words in tests.items()}
    counts = [f"{distinct(own):,} enriched {words}" for words, own in tables.items() if len(own)]
    markers = result.table("biomarkers").query("caution == ''")["gene"].nunique()
    named = f"; {counted(markers, 'biomarker')}" * bool(markers)
    if len(ranked := tables["among all genes"]):
        strongest = ranked["pathway"].iloc[ranked["normalised_score"].abs().argmax()]
        counts[0] += f" (first: {strongest})"
    return (listed(counts) if counts else "none enriched") + named


def checks(result: Result, study: Study) -> Iterator[tuple[str, str, str]]:
    """A label, the part of the comparison that tells more, and the finding."""
    if result.frozen and result.verdict["cohorts"] > 1 and (ranges := spread(result)):
        yield "By cohort", "cohorts", ranges
    if study.validation and (tested := "; ".join(external(result))):
        yield "External", "external", tested
    for added in result.table("added_value")[:1].itertuples():
        finding = "a clear gain" if added.low > 0 else "no clear gain"
        change = (
            f"{added.clinical:z.2f} for the covariates and {added.combined:z.2f} with the panel"
        )
        yield "Added value", "added", f"{finding}, {change}"
    if len(factors := result.table("confounders")):
        yield "Confounders", "confounders", confounding(factors)
    if study.enrichment.gene_sets:
        yield "Pathways", "pathways", pathways(result)


def unchecked(study: Study) -> list[str]:
    """What a reviewer asks for and the study does not have."""
    absent = {
        "no external cohort": study.validation,
        "no covariates to add value to": study.question.covariates,
        "no gene sets for pathways": study.enrichment.gene_sets,
    }
    return [words for words, given in absent.items() if not given]


def reservation(result: Result) -> str:
    """Why a model is not to be handed on; blank if nothing speaks against it."""
    shares = found(result)
    if result.table("panels").empty:
        return "it has no genes"
    if len(missed := shares[shares < 0.5]):
        return f"it finds only {shares_text(missed)}"
    if result.table("confounders")["leads"].any():
        return "a confounder may explain its result"
    return "" if grade(result)[0] == "signal" else "its held-out score is weak"


def to_share(results: list[Result]) -> list[tuple[Result, str]]:
    """The first of these models that nothing speaks against, or else the first, with the reason."""
    return sorted(((own, reservation(own)) for own in results), key=lambda own: bool(own[1]))[:1]
