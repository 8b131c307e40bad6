import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genequorum.classes.comparisons import plan_comparisons
from genequorum.errors import InputError
from genequorum.outcomes.build import compare
from genequorum.splits.candidates import candidate_genes
from genequorum.splits.folds import assign_folds, draw_folds, draw_subsample, fold_masks
from genequorum.study.recipe import Folds, Genes

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.integers(2, 10), st.integers(2, 5))
def test_a_patient_is_never_split_and_no_fold_is_empty(seed, count, classes):
    rng = np.random.default_rng(seed)
    groups, labels = rng.integers(0, 30, 90), rng.integers(0, classes, 90)
    folds = assign_folds(labels, groups, count, rng)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert set(folds) == set(range(count))


@given(SEEDS, st.lists(st.integers(1, 60), min_size=2, max_size=5))
def test_unrelated_samples_are_stratified_to_within_one(seed, sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    folds = assign_folds(labels, np.arange(len(labels)), 5, np.random.default_rng(seed))
    counts = pd.crosstab(labels, folds).to_numpy()
    assert np.ptp(counts, axis=1).max() <= 1


def test_a_capped_subsample_cuts_the_largest_class_first():
    labels = np.repeat([0, 1, 2], [5000, 100, 4])
    drawn = draw_subsample(labels, np.random.default_rng(0), share=0.7, limit=500)
    assert np.bincount(labels[drawn]).tolist() == [426, 70, 4]
    drawn = draw_subsample(labels[:-4], np.random.default_rng(0), balanced=True)
    assert np.bincount(labels[drawn]).tolist() == [100, 100]


@given(SEEDS, st.lists(st.integers(3, 12), min_size=2, max_size=8), st.integers(2, 10))
def test_every_outer_fold_holds_every_class(seed, sizes, count):
    patients = np.repeat(
        np.arange(sum(sizes)), np.random.default_rng(seed).integers(1, 4, sum(sizes))
    )
    labels = np.repeat(np.arange(len(sizes)), sizes)[patients]
    tests = fold_masks(draw_folds(labels, patients, count, 2, seed))
    assert len(tests) == 2 * min(count, *sizes)
    assert all(len(set(labels[test])) == len(sizes) for test in tests)


def test_comparison_names_are_safe_and_distinct():
    plan = plan_comparisons(["ER+", "ER-", "../a/b", "癌"], "pairs_and_all")
    assert len(plan) == 7
    assert all(name.replace("-", "_").isidentifier() and name.isascii() for name in plan)
    assert plan["all_classes"] == ["ER+", "ER-", "../a/b", "癌"]


def test_a_comparison_with_a_class_that_was_too_small_is_left_out():
    plan = plan_comparisons(["a", "b"], [["A", "c"], ["b", "a"]], declared=["a", "b", "c"])
    assert plan == {"a_vs_b": ["a", "b"]}


def test_folds_by_batch_hold_out_whole_batches():
    batch = np.arange(24) // 6
    samples = pd.DataFrame({"class": ["a", "b"] * 12, "replicate": "", "batch": batch.astype(str)})
    samples = samples.assign(cohort="", group=range(24), patient=range(24))
    arguments = (["a", "b"], (np.arange(3), np.zeros(0)), "all", Folds(by="batch"), 0)
    folds = compare(samples, *arguments).folds[0]
    assert np.array_equal(pd.factorize(folds)[0], batch)
    samples["class"] = np.where(batch == 0, "a", "b")
    with pytest.raises(InputError, match="No batch holds two of the classes"):
        compare(samples, *arguments)


def test_genes_are_forced_in_or_out_by_id_or_symbol():
    ids = [f"ENSG0000000000{n}.5" for n in range(4)]
    genes = pd.DataFrame({"gene": ids, "symbol": ["TP53", "XIST", "XIST", "KRAS"]})
    rows, forced = candidate_genes(genes, Genes(include=["ENSG00000000003"], exclude=["xist"]), [])
    assert (rows.tolist(), forced.tolist()) == ([0, 3], [1])
    with pytest.raises(InputError, match="TP54"):
        candidate_genes(genes, Genes(include=["TP54"]), [])
