import numpy as np
import pandas as pd
import pytest

from genequorum.errors import InputError
from genequorum.outcomes.build import compare
from genequorum.splits.build import with_groups
from genequorum.splits.groups import find_groups
from genequorum.study.recipe import Folds


def of_patients(owner, shared, genes=1500, seed=0):
    """`shared` is the share of the variance that a patient's samples have in common."""
    rng = np.random.default_rng(seed)
    values = shared**0.5 * rng.normal(size=(genes, owner.max() + 1))[:, owner]
    return (values + (1 - shared) ** 0.5 * rng.normal(size=values.shape)).astype(np.float32)


def found(values, labels, declared=False):
    return pd.factorize(find_groups(values, np.arange(len(labels)), labels, declared))[0]


@pytest.mark.parametrize("shared", [0.4, 0.9])
@pytest.mark.parametrize(
    "samples",
    [[2] * 20, [3] * 20, [6] * 20, [12] * 8, [12] + [1] * 40, [6] + [1] * 8, [40, 3] + [1] * 12],
    ids=str,
)
def test_undeclared_repeats_of_a_patient_are_found(samples, shared):
    owner = np.repeat(np.arange(len(samples)), samples)
    assert np.array_equal(found(of_patients(owner, shared), owner % 2), owner)


def test_technical_replicates_are_found_among_few_genes():
    owner = np.repeat(np.arange(20), 2)
    assert np.array_equal(found(of_patients(owner, 0.95, genes=100), owner % 2), owner)


@pytest.mark.parametrize("apart", [5, 12, 20])
@pytest.mark.parametrize("is_class", [True, False], ids=["class", "batch"])
def test_copies_stay_together_but_a_distinct_class_or_batch_is_not_a_patient(apart, is_class):
    values, distinct = of_patients(np.arange(40), 0, genes=1000), np.arange(40) < apart
    values[:600] += 3 * distinct
    values[:, 39] = values[:, 20]
    groups = found(values, distinct if is_class else np.arange(40) % 2)
    assert groups[39] == groups[20]
    # A few samples that stand apart within their classes could as well be one patient's.
    assert len(set(groups)) == (35 if apart == 5 and not is_class else 39)


def test_a_class_of_one_undeclared_patient_stops_the_run_until_patients_are_named():
    owner = np.repeat(np.arange(22), [9] + [1] * 21)
    ids = [f"s{n}" for n in range(30)]
    table = pd.DataFrame({"class": np.where(owner < 2, "case", "control"), "patient": ids}, ids)

    def compared(declared):
        samples = with_groups(
            table.assign(batch="", replicate="", cohort=""), of_patients(owner, 0.8), declared
        )
        genes = (np.arange(3), np.zeros(0))
        return compare(samples, ["control", "case"], genes, "all", Folds(), 0)

    with pytest.raises(InputError, match=r"'s0', 's1', 's2' and 6 more .* --patient"):
        compared(declared=False)
    assert len(set(compared(declared=True).groups)) == 30
