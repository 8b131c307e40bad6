"""False alarms and power of the verdict, on simulated cohorts: python benchmarks/verdicts.py"""

import time

import numpy as np
import pandas as pd

from genequorum.classes.outcome import Classes
from genequorum.inference.permutation import permutation_test
from genequorum.inference.verdicts import ALPHA
from genequorum.outcomes.build import outcome_of
from genequorum.splits.groups import find_groups
from genequorum.splits.samples import Samples
from genequorum.study.recipe import Verdict

GENES, PLANTED = 3000, 3
NULLS = ("independent", "repeated patients", "undeclared repeats", "paired", "75:25 batches")
NULL_PATIENTS, NULLS_OF_A_KIND, POWER_COHORTS = 60, 40, 40


def has_signal(
    values: np.ndarray, labels: np.ndarray, patients: np.ndarray, batches: np.ndarray, seed: int
) -> bool:
    values = values.astype(np.float32)
    groups = find_groups(values, patients, labels, declared=False)
    data = Samples.of(values, Classes(labels, np.array(["a", "b"])), groups)
    return permutation_test(data, batches, Verdict().permutations, seed).p_value <= ALPHA


def null_cohort(kind: str, seed: int) -> bool:
    rng = np.random.default_rng([NULLS.index(kind), seed])
    copies = {
        "repeated patients": rng.integers(1, 4, NULL_PATIENTS),
        "undeclared repeats": 2,
        "paired": 2,
    }
    owner = np.repeat(np.arange(NULL_PATIENTS), copies.get(kind, 1))
    labels = (np.arange(len(owner)) if kind == "paired" else owner) % 2
    values = rng.normal(size=(GENES, NULL_PATIENTS))[:, owner] + rng.normal(
        size=(GENES, len(owner))
    )
    batches = 0 * owner
    if kind == "75:25 batches":
        batches = np.where(owner < 0.75 * NULL_PATIENTS, labels, 1 - labels)
        values += rng.normal(size=(GENES, 1)) * batches
    patients = np.arange(len(owner)) if kind == "undeclared repeats" else owner
    return has_signal(values, labels, patients, batches, seed)


def null_cohorts(kind: str, count: int, seed: int) -> bool:
    """Each cohort has large offsets, its own spread, and outcomes of its own typical level."""
    rng, cohorts = np.random.default_rng([count, seed]), np.arange(120) % count
    values = rng.normal(size=(GENES, 120)) * rng.uniform(0.5, 2, count)[cohorts]
    values += 3 * rng.normal(size=(GENES, count))[:, cohorts]
    hidden = rng.normal(size=120) + np.linspace(0, 1.6, count)[cohorts]
    table = {
        "classes": {"class": np.where(hidden > 0.8, "b", "a")},
        "survival": {"time": np.ceil(20 * np.exp(-hidden)), "event": rng.random(120) < 0.5},
        "value": {"value": np.exp(hidden)},
    }[kind]
    data = Samples.of(
        values.astype(np.float32), outcome_of(pd.DataFrame(table), cohorts, ["a", "b"])
    )
    return permutation_test(data, 0 * cohorts, Verdict().permutations, seed).p_value <= ALPHA


def planted_cohort(patients: int, effect: float, seed: int) -> bool:
    labels = np.arange(patients) % 2
    values = np.random.default_rng([patients, seed]).normal(size=(GENES, patients))
    values[:PLANTED] += effect * labels
    return has_signal(values, labels, np.arange(patients), 0 * labels, seed)


if __name__ == "__main__":
    started = time.process_time()
    alarms = pd.Series({k: sum(null_cohort(k, n) for n in range(NULLS_OF_A_KIND)) for k in NULLS})
    print(alarms.to_markdown(headers=["null cohort", f"signal, of {NULLS_OF_A_KIND}"]))
    print(f"\n{alarms.sum()} of {len(NULLS) * NULLS_OF_A_KIND} in all.\n")
    for kind, count in (
        ("classes", 4),
        ("survival", 1),
        ("survival", 4),
        ("value", 1),
        ("value", 4),
    ):
        found = sum(null_cohorts(kind, count, n) for n in range(200))
        print(f"{kind}, {count} cohort(s): {found} of 200")
    power = {
        f"{effect:g} SD": {
            patients: np.mean([planted_cohort(patients, effect, n) for n in range(POWER_COHORTS)])
            for patients in (40, 80, 200)
        }
        for effect in (0.6, 1.0, 1.5)
    }
    print(pd.DataFrame(power).rename_axis("patients").to_markdown(floatfmt=".2f"))
    print(f"\n{time.process_time() - started:.0f} CPU seconds.")
