"""Survival and measured values, from the columns that users wrote."""

import re

import numpy as np
import pandas as pd

from genequorum.cohort.covariates import as_numbers, blank_cells, numbers_in
from genequorum.cohort.patients import column
from genequorum.errors import InputError
from genequorum.names import listed, name_key, require_name
from genequorum.outcome import STRATA
from genequorum.ranks import thirds
from genequorum.study.data import CohortSettings

FEWEST_EVENTS = FEWEST_VALUES = 10
EVENT = r"1(:.*)?|t(rue)?|y(es)?|dead|deceased|died|death|event|relapsed?|recurred.*|progressed"
CENSORED = r"0(:.*)?|f(alse)?|no?|alive|living|censored|noevent|diseasefree"
YES_OR_NO = r"[01]|t(rue)?|f(alse)?|y(es)?|no?"
ENDPOINT = r"(os|dfs|pfs|rfs|dss|pfi|dfi|dmfs|efs)"
EVENT_COLUMN = rf".*(event|status|censor|dea(d|th)|deceased|died|fustat).*|{ENDPOINT}"
TIME_COLUMN = r".*(time|days|months|years|follow|surv).*"
DAYS_IN = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
MOST_NUMBERED_CLASSES, MOST_FRACTIONAL_CLASSES = 20, 10


def plain_events(cells: pd.Series) -> pd.Series:
    """1 for an event, 0 for none, and NaN where the cell does not plainly say."""
    keys = cells.map(name_key)
    said = [keys.str.fullmatch(words).to_numpy(bool) for words in (EVENT, CENSORED)]
    return pd.Series(np.select(said, [1.0, 0.0], np.nan), cells.index)


def read_events(cells: pd.Series, wanted: list[str], where: str) -> pd.Series:
    blank, events = blank_cells(cells), plain_events(cells)
    written = sorted(set(cells[~blank]))
    if wanted:
        for value in wanted:
            require_name(
                value, written, f"No sample has {value!r} in column {cells.name!r} of {where}."
            )
        return cells.map(name_key).isin([*map(name_key, wanted)]).astype(float).mask(blank)
    # In a column called `censored` or `alive`, 1 means an event for some authors only.
    inverted = re.search("censor|alive|living|survived", str(cells.name).lower()) and all(
        re.fullmatch(YES_OR_NO, name_key(text)) for text in written
    )
    if inverted or (events.isna() & ~blank).any():
        raise InputError(
            f"Column {cells.name!r} of {where} holds {listed(written, 8)}, and which of "
            "these means an event is ambiguous. Say which does with --event-value, or "
            "`event_values` under `cohort`. The others then count as censored."
        )
    return events


def read_outcome(table: pd.DataFrame, settings: CohortSettings, where: str) -> pd.DataFrame:
    """Each sample's `class`, its outcome, and the `reason` why it has none, or a blank."""
    cells = column(table, settings.outcome_columns[0], where)
    numbers, name = numbers_in(cells), cells.name
    if len(unread := cells[numbers.isna() & ~blank_cells(cells)].unique()):
        raise InputError(
            f"Column {name!r} of {where} should hold numbers, but has {listed(unread)}. Correct "
            "those cells or leave them empty. For classes, use --label."
        )
    reasons = pd.Series("", table.index)
    if settings.event:
        status = column(table, settings.event, where)
        events = read_events(status, settings.event_values, where)
        own = {"time": numbers, "event": events == 1}
        strata = own["event"].to_numpy(int)
        reasons = reasons.mask(events.isna(), f"no event status: {status.name} is missing")
        reasons = reasons.mask(numbers < 0, f"negative time: {name} is below zero")
    else:
        own, strata = {"value": numbers}, np.zeros(len(table), int)
        strata[numbers.notna()] = thirds(numbers.dropna().to_numpy())
    reasons = reasons.mask(numbers.isna(), f"no {next(iter(own))}: {name} is missing")
    classes = np.array(STRATA[settings.kind])[strata]
    return pd.DataFrame({"class": classes, **own, "reason": reasons}, table.index)


def check_enough(samples: pd.DataFrame, where: str, share: float = 1) -> None:
    """One of several cohorts needs only a `share` of what a study does."""
    own = samples[samples["replicate"] == ""]
    if "event" in own:
        events, fewest = own["patient"][own["event"]].nunique(), round(share * FEWEST_EVENTS)
        if events < fewest:
            raise InputError(
                f"Too few events: {events} of the {own['patient'].nunique()} patients in {where} "
                f"had one, and survival needs at least {fewest}. Check the `event` column, or "
                "choose an endpoint that more patients reach."
            )
    if "value" in own:
        patients, values = own["patient"].nunique(), own["value"].nunique()
        if patients < share * FEWEST_VALUES or values < 3:
            raise InputError(
                f"A measured value needs {round(share * FEWEST_VALUES)} patients and 3 different "
                f"values, and {where} has {patients} and {values}. For classes, use --label."
            )


def check_label(table: pd.DataFrame, label: str, where: str) -> None:
    """Stop where a column that was given as classes is plainly another kind of outcome."""
    cells = table[label][~blank_cells(table[label])]
    remedy = "If these really are classes, list them under `classes`, or each with --class."
    if re.fullmatch(EVENT_COLUMN, label.lower()) and (
        plain_events(cells).notna().all() or set(cells.map(name_key)) == {"1", "2"}
    ):
        for other in table.columns.drop(label):
            timed = re.fullmatch(TIME_COLUMN, other.lower()) and not re.search(
                r"(\b|_)age", other.lower()
            )
            if timed and numbers_in(table[other]).nunique() > 5:
                raise InputError(
                    f"{label!r} in {where} looks like an event, and {other!r} like its time. As "
                    "classes, patients who were censored early would count as survivors. For "
                    f"survival use --time {other} --event {label} (`time` and `event` under "
                    f"`cohort`). {remedy}"
                )
    if (numbers := as_numbers(cells)) is not None:
        most = MOST_FRACTIONAL_CLASSES if (numbers % 1).any() else MOST_NUMBERED_CLASSES
        if numbers.nunique() > most:
            raise InputError(
                f"Column {label!r} of {where} holds {numbers.nunique():,} different numbers: too "
                f"many for classes. To predict the number itself, use --value {label} (`value` "
                f"under `cohort`). {remedy}"
            )


def same_unit(times: pd.Series, others: pd.Series) -> bool:
    """Whether two cohorts' follow-up is too alike for one to be in days and the other in months."""
    return bool(0.15 * others.max() < times.max() < others.max() / 0.15)


def in_unit(samples: pd.DataFrame, own: str | None, wanted: str | None) -> pd.DataFrame:
    if "time" not in samples or not own or not wanted:
        return samples
    return samples.assign(time=samples["time"] * (DAYS_IN[own] / DAYS_IN[wanted]))
