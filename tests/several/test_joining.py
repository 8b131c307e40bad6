"""Several cohorts, from their files to one comparison."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known_truth import evaluation_of, small_recipe
from loopback.geo import series_matrix
from running import save_cohorts

from genequorum.cohort.build import check_columns
from genequorum.cohort.read import read_cohort, read_training
from genequorum.errors import InputError
from genequorum.normalise.join import normalise_all
from genequorum.outcomes.build import compare
from genequorum.source.gene_ids import locate_genes
from genequorum.splits.build import units_of, with_groups
from genequorum.splits.samples import Unseen
from genequorum.study.data import CohortSettings
from genequorum.study.loading import validate_study
from genequorum.study.recipe import Folds


def joined(folder, **content):
    study = validate_study({"cohort": {"label": "group"}} | content, folder, "study")
    entries = study.training()
    cohort = read_training(entries, study.services)
    return cohort, normalise_all(cohort, {name: own.normalise for name, own in entries.items()})


def change(path, edit):
    edit(pd.read_csv(path, sep="\t", index_col=0)).to_csv(path, sep="\t")


@pytest.mark.parametrize("left_out", [0, 1], ids=["counts", "array"])
def test_a_left_out_cohort_changes_nothing_that_is_fitted_for_its_fold(tmp_path, left_out):
    def fitted():
        cohort, normalised = joined(tmp_path, cohorts=entries)
        table, genes = (
            with_groups(cohort.samples, normalised.matrix, False),
            np.arange(len(normalised.genes)),
        )
        own = compare(table, cohort.classes, (genes, genes[:0]), "earliest", Folds(), 0)
        own = replace(own, units=units_of(table, own, normalised.matrix, normalised.summary, None))
        data = own.samples(normalised.matrix)
        training = data.hold_out(own.folds[0] == left_out)[0]
        choice = evaluation_of(data, own.folds, small_recipe()).choose(training, 1 + left_out)
        return normalised.genes["gene"][choice.panel].tolist(), choice.predict(
            Unseen(training.values, training.cohorts)
        ).scores

    entries, rng = save_cohorts(tmp_path), np.random.default_rng(0)
    (panel, before), name = fitted(), list(entries)[left_out]
    silenced = panel[:3]  # which that cohort's own expression filter would now drop
    change(
        tmp_path / f"{name}.tsv",
        lambda own: own.mul(rng.integers(1, 3, len(own)) * ~own.index.isin(silenced), axis=0),
    )
    change(
        tmp_path / f"{name}_samples.tsv",
        lambda own: own.assign(group=rng.permutation(own["group"])),
    )
    assert fitted()[0] == panel
    np.testing.assert_array_equal(fitted()[1], before)


def test_genes_are_matched_by_symbol_and_each_cohort_is_normalised_as_if_alone(tmp_path):
    entries = save_cohorts(tmp_path)
    symbols = pd.read_csv(tmp_path / "seq.tsv", sep="\t")["gene"]
    ids = [f"ENSG{number:011}.3" for number in range(len(symbols))]
    pd.DataFrame({"id": ids, "symbol": symbols.str.lower()}).to_csv(
        tmp_path / "genes.csv", index=False
    )
    change(tmp_path / "seq.tsv", lambda own: own.set_axis(ids))
    with pytest.raises(InputError, match=r"share 0 gene.*gene table"):
        joined(tmp_path, cohorts=entries)
    entries["seq"]["source"]["genes"] = "genes.csv"
    cohort, together = joined(tmp_path, cohorts=entries)
    alone = joined(tmp_path, **entries["seq"])[1]
    rows = pd.Index(alone.genes["symbol"]).get_indexer(together.genes["symbol"])
    own = together.matrix[:, cohort.samples["cohort"] == "seq"]
    assert len(together.genes) == 300
    np.testing.assert_array_equal(own[rows >= 0], alone.matrix[rows[rows >= 0]])


def test_a_patient_in_two_cohorts_is_used_once_but_a_shared_numbering_is_no_overlap(tmp_path):
    entries = save_cohorts(tmp_path)
    assert joined(tmp_path, cohorts=entries)[0].dropped.empty  # all three count from S1
    counts = pd.read_csv(tmp_path / "seq.tsv", sep="\t", index_col=0)
    change(
        tmp_path / "array.tsv",
        lambda own: own.assign(
            S5=np.log2(counts["S9"] + 1) - np.log2(counts + 1).median(axis=1) + own.median(axis=1)
        ),
    )
    for name in ("seq", "more"):
        change(
            tmp_path / f"{name}_samples.tsv",
            lambda own, name=name: own.assign(patient=["shared", *(name + own.index[1:])]),
        )
    cohort = joined(tmp_path, cohorts=entries)[0]
    assert cohort.dropped.to_numpy().tolist() == [
        ["S5", "the same patient is in cohort seq", "array"],
        ["S1", "the same patient is in cohort seq", "more"],
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"case": "control"}, "Cohort 'more'.*with one class"),
        ({"case": "tumour", "control": "normal"}, "'more' has the classes.*same names"),
    ],
)
def test_a_cohort_that_cannot_be_compared_is_refused(tmp_path, labels, message):
    entries = save_cohorts(tmp_path)
    change(tmp_path / "more_samples.tsv", lambda own: own.replace(labels))
    with pytest.raises(InputError, match=message):
        joined(tmp_path, cohorts=entries)


def test_merged_series_and_batches_are_cohorts(tmp_path):
    rng, files = np.random.default_rng(0), []
    for number in range(1, 4):
        values = (
            pd.DataFrame(rng.normal(7, 1, (50, 12)) + number)
            .rename(index="G{}".format)
            .add_prefix(f"GSM{number}0")
        )
        groups = [[f"group: {name}" for name in ["case", "control"] * 6]]
        files.append(tmp_path / f"GSE{number}_series_matrix.txt")
        files[-1].write_bytes(series_matrix(f"GSE{number}", "GPL1", values, groups))
    cohort, normalised = joined(tmp_path, source={"geo": {"series": files}})
    table, genes = (
        with_groups(cohort.samples, normalised.matrix, False),
        (np.arange(50), np.arange(0)),
    )
    by_series = compare(table, cohort.classes, genes, "all", Folds(), 0)
    by_batch = compare(
        table.assign(cohort="training"), cohort.classes, genes, "all", Folds(by="batch"), 0
    )
    for own in (by_series, by_batch):
        assert own.cohort_names.tolist() == ["GSE1", "GSE2", "GSE3"]
        assert (
            own.folds.tolist() == [own.outcome.cohorts.tolist()] == [[0] * 12 + [1] * 12 + [2] * 12]
        )


def test_half_of_a_cohort_can_be_shared_and_so_can_all_of_it(tmp_path):
    entries = save_cohorts(tmp_path)
    for name, start in (("seq", 0), ("array", 20)):
        ids = [f"P{start + at}" for at in range(40)]
        change(tmp_path / f"{name}_samples.tsv", lambda own, ids=ids: own.assign(patient=ids))
    cohort = joined(tmp_path, cohorts=entries | {"copy": entries["more"]})[0]
    assert cohort.samples["cohort"].value_counts().to_dict() == {"seq": 40, "more": 40, "array": 20}
    assert cohort.dropped["cohort"].value_counts().to_dict() == {"copy": 40, "array": 20}


def test_patients_with_ids_that_do_not_count_up_are_shared_however_many_they_are(tmp_path):
    entries, ids = save_cohorts(tmp_path), [f"PT-{at * 37:04}" for at in range(40)]
    for name in ("seq", "array"):
        change(tmp_path / f"{name}_samples.tsv", lambda own: own.assign(patient=ids))
    assert list(joined(tmp_path, cohorts=entries)[0].parts) == ["seq", "more"]


def external(folder, entries, **cohort):
    content = entries["seq"] | {"cohort": {"label": "group"} | cohort}
    study = validate_study(content | {"validation": {"other": entries["array"]}}, folder, "study")
    entry = study.external()["other"]
    return read_cohort(entry.source, entry.cohort, study.services, external=True)


@pytest.mark.parametrize("written", [{"case": "case"}, {"case": "ill"}, {"case": "worse"}])
def test_an_external_cohort_merges_labels_as_the_study_does(tmp_path, written):
    entries = save_cohorts(tmp_path)
    change(tmp_path / "array_samples.tsv", lambda own: own.replace(written))
    classes = {"well": ["control"], "ill": ["case", "worse"], "absent": ["other"]}
    cohort = external(tmp_path, entries, classes=classes)
    assert cohort.classes == ["well", "ill"] and len(cohort.samples) == 40


def test_an_external_array_offers_the_models_own_probe_and_else_the_brightest(tmp_path):
    entries, probes = save_cohorts(tmp_path), [f"{at}_at" for at in range(300)]
    change(tmp_path / "array.tsv", lambda own: own.set_axis(probes).add([0, 5] * 150, axis=0))
    symbols = pd.Series([f"G{at // 2}" for at in range(300)], probes, name="symbol")
    symbols.rename_axis("probe").to_csv(tmp_path / "probes.csv")
    entries["array"]["source"]["genes"] = "probes.csv"
    genes = external(tmp_path, entries).genes
    rows = locate_genes(["0_at", "ENSG1"], ["G0", "G0"], genes.index, genes["symbol"])
    assert list(genes.index[rows]) == ["0_at", "1_at"]


def test_numbers_match_between_platforms_only_where_the_symbols_agree():
    ours, symbols = ["1", "2", "3"], ["ESR1", "MARCH1", "TP53"]
    assert list(locate_genes(ours, symbols, ours, ["TP53", "KRAS", "ESR1"])) == [2, -1, 0]
    assert list(locate_genes(ours, symbols, ours, ["ESR1", "MARCHF1", "TP53"])) == [0, 1, 2]


def test_a_covariate_must_be_spelt_alike_in_all_cohorts(tmp_path):
    entries = save_cohorts(tmp_path)
    change(tmp_path / "more_samples.tsv", lambda own: own.replace({"F": "female", "M": "male"}))
    with pytest.raises(InputError, match="'female', 'male' in cohort 'more'"):
        check_columns(joined(tmp_path, cohorts=entries)[0], CohortSettings(covariates="sex"))


def test_cohorts_of_counts_freeze_a_normalisation_that_gives_their_own_values(tmp_path):
    entries = save_cohorts(tmp_path)
    del entries["array"]
    entries["seq"]["cohort"] = {"patient": "sample"}
    cohort, normalised = joined(tmp_path, cohorts=entries)
    counts = pd.read_csv(tmp_path / "more.tsv", sep="\t", index_col=0).loc[normalised.frozen.genes]
    assert normalised.frozen.apply(counts) == pytest.approx(normalised.matrix[:, 40:], abs=0.2)
    assert list(cohort.patients_named) == [True] * 40 + [False] * 40
