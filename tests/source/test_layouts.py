"""Tables as portals, instruments and R lay them out."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from genequorum.cohort.build import build_cohort
from genequorum.errors import InputError
from genequorum.normalise.run import normalise
from genequorum.study.data import CohortSettings, NormaliseSettings

RNG = np.random.default_rng(0)
IDS = [f"S{n}" for n in range(1, 9)]
GENES = [f"G{n}" for n in range(1, 31)]
COUNTS = pd.DataFrame(RNG.lognormal(6, 1, (30, 8)).round(), GENES, IDS)
LOGS = np.log2(COUNTS + 0.3).round(3)
SAMPLES = pd.DataFrame({"sample": IDS, "group": list("aaaabbbb")})
SHEET = SAMPLES.to_csv(index=False)


def assert_reads(dataset, values):
    assert_frame_equal(dataset.values, values, check_names=False)
    assert not dataset.dropped


def normalised(dataset):
    return normalise(build_cohort(dataset, CohortSettings(label="group")), NormaliseSettings())


@pytest.mark.parametrize(
    "sheet",
    [
        "#Sample,Class\n#Its id,Its class\n#STRING,STRING\n#1,1\n" + SHEET,
        "# made in May, by hand\n" + SHEET.replace("sample", "array"),
        "#" + SHEET,
        "# made in May, by hand, for us\n#" + SHEET,
        "#Person,Sample,Class\n"
        + SAMPLES.set_axis(list("ppqqrrss")).to_csv(index_label="PATIENT_ID"),
    ],
)
def test_comments_above_a_sample_table(read_files, sheet):
    dataset = read_files(COUNTS.to_csv(), sheet)
    assert_reads(dataset, COUNTS)
    assert list(dataset.samples["group"]) == list("aaaabbbb")


@pytest.mark.parametrize("first", ["", "X", "Unnamed: 0", "id"])
@pytest.mark.parametrize("transposed", [False, True])
def test_row_numbers_are_not_sample_ids(read_files, first, transposed):
    numbered = COUNTS.set_axis(range(1, 9), axis="columns")
    sheet = SAMPLES.assign(sample=[8, 3, 5, 1, 2, 7, 4, 6]).set_axis(range(1, 9))
    rows = numbered.T.iloc[::-1].reset_index(names="sample").set_axis(range(1, 9))
    text = rows.to_csv(index_label=first) if transposed else numbered.to_csv()
    dataset = read_files(text, sheet.to_csv(index_label=first))
    assert set(dataset.samples.query("group == 'a'").index) == set("8351")
    assert list(dataset.values["8"]) == list(COUNTS["S8"])


def test_two_columns_of_numbers_that_both_match_are_refused(read_files):
    sheet = SAMPLES.assign(sample=range(8, 0, -1)).rename(columns={"sample": "mouse"})
    with pytest.raises(InputError, match="those in 'mouse' match"):
        read_files(
            COUNTS.set_axis(range(1, 9), axis=1).to_csv(), sheet.set_axis(range(1, 9)).to_csv()
        )


STARTS = np.arange(30) * 977 + 100
BEFORE_THE_ID = {
    "categories": {"Function": ["kinase", "ligand", "receptor"] * 10},
    "BED": {"#chr": ["chr1", "chr2"] * 15, "start": STARTS, "end": STARTS + 50},
    "loci": {"where": [f"chr1:{at}-{at + 50}" for at in STARTS]},
    "a filter's row numbers": {"": np.arange(30) * 3 + 2},
    "a rank": {"rank": np.arange(30) + 1},
}


@pytest.mark.parametrize("kind", BEFORE_THE_ID)
@pytest.mark.parametrize("name", ["gene_id", "marker"])
@pytest.mark.parametrize("sheet", [SHEET, None])
def test_columns_before_the_gene_id(read_files, kind, name, sheet):
    table = pd.DataFrame(BEFORE_THE_ID[kind]).join(COUNTS.reset_index(names=name))
    assert_reads(read_files(table.to_csv(index=False), sheet, features=GENES), COUNTS)


def test_merging_never_collapses_a_table(read_files):
    with pytest.raises(InputError, match=r"30 features .* only 3 different ids"):
        read_files(COUNTS.set_axis(list("xyz") * 10).to_csv(), SHEET)


def test_a_long_table_is_not_averaged_over_its_samples(read_files):
    long = LOGS.iloc[:, :2].stack().rename_axis(["gene", "sample"]).rename("level").to_frame()
    long["error"] = 0.1
    with pytest.raises(InputError, match="or pivot it"):
        read_files(long.to_csv(), features=GENES)


def test_nanostring_controls_are_left_out(read_files):
    table = COUNTS.reset_index(names="Name").assign(Accession=[f"NM_{n}" for n in range(30)])
    table.insert(0, "CodeClass", ["Positive", "Negative", "Housekeeping"] + ["Endogenous"] * 27)
    dataset = read_files(table.to_csv(index=False), SHEET)
    assert_reads(dataset, COUNTS[2:])
    assert "2 control probes" in dataset.notes[0]


@pytest.mark.parametrize("sheet", [SHEET, None])
def test_olink_wide_export(read_files, sheet):
    rows = [
        ["study", "NPX Manager"],
        ["Panel", *["Inflammation"] * 33],
        ["Assay", *GENES, "Plate ID", "QC Warning", "QC Deviation from median"],
        ["Uniprot ID", *(f"P{n}" for n in range(30))],
        ["OlinkID", *(f"OID{n}" for n in range(30))],
        [],
        *([name, *LOGS[name], "one", "Pass", 0.02] for name in IDS),
        [],
        ["LOD", *[1.5] * 30],
        ["Missing Data freq.", *["3%"] * 30],
    ]
    dataset = read_files(pd.DataFrame(rows).to_csv(index=False, header=False), sheet)
    assert_reads(dataset, LOGS)
    assert set(dataset.samples["Plate ID"]) == {"one"}


@pytest.mark.parametrize("column", ["LFQ intensity {}", "{} MaxLFQ Intensity"])
@pytest.mark.parametrize("sheet_name", ["{}", None])
def test_protein_groups(read_files, column, sheet_name):
    lfq = COUNTS * 100
    lfq.iloc[5, :2] = 0
    parts = [COUNTS.add_prefix("Peptides "), (lfq * 2).add_prefix("Intensity ")]
    table = pd.concat([*parts, lfq.rename(columns=column.format)], axis="columns")
    table = table.assign(Reverse=[""] * 29 + ["+"]).rename(index={"G1": "CON__P02769"})
    names = [(sheet_name or column).format(name) for name in IDS]
    sheet = SAMPLES.assign(sample=names).to_csv(index=False)
    dataset = read_files(table.to_csv(sep="\t", index_label="Protein IDs"), sheet)
    assert_reads(dataset, lfq[1:-1].replace(0, np.nan).set_axis(names, axis="columns"))
    assert dataset.undetected.sum().sum() == 2
    assert normalised(dataset).summary["scale"] == "linear"


@pytest.mark.parametrize("raw", [COUNTS, LOGS])
def test_h5ad_prefers_all_raw_genes_to_chosen_scaled_ones(read_files, raw):
    import anndata

    content = anndata.AnnData(raw.T)
    content.raw = content.copy()
    content = content[:, :5].copy()
    content.X = content.X - content.X.mean(axis=0)
    assert_reads(read_files(content.write_h5ad, name="values.h5ad"), raw)


CLINICAL = SAMPLES.set_index("sample").assign(
    second_opinion=["ill"] * 4 + ["well"] * 4,
    AGE=RNG.integers(40, 80, 8),
    os_months=RNG.uniform(1, 90, 8),
    responder=[0, 1] * 4,
)


@pytest.mark.parametrize("values", [LOGS, COUNTS])
def test_clinical_columns_among_measurements_are_not_features(read_files, values):
    dataset = read_files(values.T.join(CLINICAL).to_csv(), label="group")
    assert_reads(dataset, values)
    assert set(CLINICAL) <= set(dataset.samples)
    in_rows = values.T.join(CLINICAL[["group", "AGE", "second_opinion"]]).T.to_csv()
    assert_reads(read_files(in_rows, label="group"), values)


def test_clinical_columns_are_features_when_asked_for(read_files):
    text, extra = LOGS.T.join(CLINICAL).to_csv(), ["age", "second_opinion"]
    features = [*GENES, "AGE", "second_opinion=ill", "second_opinion=well"]
    assert list(read_files(text, label="group", extra=extra).values.index) == features
    assert list(read_files(text, features=features).values.index) == features
    with pytest.raises(InputError, match="Did you mean 'AGE'"):
        read_files(text, label="group", extra=["age", "agee"])
    with pytest.raises(InputError, match="to `covariates`"):
        normalised(read_files(COUNTS.T.join(CLINICAL).to_csv(), label="group", extra=["age"]))


def test_scores_and_genotypes_as_categories(read_files):
    values = read_files("id,ihc,snp,y\na,-,AA,0\nb,+,Aa,1\nc,++,aa,1\n", label="y").values
    assert list(values.index) == ["ihc=+", "ihc=++", "ihc=-", "snp=AA", "snp=Aa", "snp=aa"]
    assert list(values["a"]) == [0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize(
    "word", ["ND", "n.d.", "Undetermined", "undet", "No Ct", "<LOD", "BLQ", "< 0.5"]
)
@pytest.mark.parametrize("transposed", [False, True])
def test_non_detects_are_missing_and_marked(read_files, word, transposed):
    table = LOGS.astype(object).assign(S8=word)
    table.loc["G1", ["S1", "S2"]] = word, ""
    dataset = read_files((table.T if transposed else table).to_csv(), features=GENES)
    assert_reads(dataset, table.apply(pd.to_numeric, errors="coerce"))
    assert_frame_equal(dataset.undetected, table == word)


def test_non_detects_follow_merged_genes(read_files):
    dataset = read_files("gene,a,b\nA,ND,ND\nA,30.5,\nB,20.5,21\n")
    assert dataset.values["a"].tolist() == [30.5, 20.5]
    assert dataset.undetected.to_numpy().tolist() == [[False, True], [False, False]]
    assert read_files("gene,a,b\nA,1,\nB,2,3\n").undetected is None


def test_a_sample_of_other_text_does_not_vanish(read_files):
    table = LOGS.rename(columns={"S8": "Hope"}).assign(Hope="failed", S3=GENES)
    dataset = read_files(table.assign(function=GENES[::-1]).to_csv(), features=GENES)
    assert_reads(dataset, table.assign(Hope=np.nan, S3=np.nan))
    with pytest.raises(InputError, match="'S3'"):
        read_files(table.T.to_csv(), features=GENES)
    with pytest.raises(InputError, match="'Hope'"):
        read_files(table[["Hope"]].T.to_csv(), features=GENES)
