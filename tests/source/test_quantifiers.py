"""Folders and archives with a file for each sample, as each tool lays them out."""

import gzip
import io
import random
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from genequorum.errors import InputError
from genequorum.source.paths import local_files
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

IDS = ["a1", "a2", "b1", "b2"]
TX = [f"ENST{number:011}.3" for number in range(12)]
GENE_OF = pd.Series([f"ENSG{number // 3:011}.1" for number in range(12)], TX)
COUNTS = pd.DataFrame(np.random.default_rng(0).integers(20, 900, (12, 4)) * 10.0, TX, IDS)
SUMS = COUNTS.groupby(GENE_OF).sum()
SHEET = "sample,group\n" + "".join(f"{name},{name[0]}\n" for name in IDS)
TX2GENE = GENE_OF.to_csv(sep="\t", header=False)


def tabbed(header, row):
    return lambda counts: header + "".join(row.format(*pair) + "\n" for pair in counts.items())


salmon = tabbed("Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{}\t900\t7.5\t1.25\t{:.3f}")
kallisto = tabbed("target_id\tlength\teff_length\test_counts\ttpm\n", "{}\t900\t7.5\t{}\t1.25")
RSEM = "\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
rsem_genes = tabbed("gene_id\ttranscript_id(s)" + RSEM, "{}\tx,y\t9\t8\t{}\t1\t2")
rsem_isoforms = tabbed("transcript_id\tgene_id" + RSEM, "{}\tg\t9\t8\t{}\t1\t2")
gdc = tabbed(
    "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\n",
    "{}\tSYMBOL\tprotein_coding\t{:.0f}\t3",
)
plain = tabbed("", "{}\t{:.0f}")


def star(counts, forward=0.5):
    tallies = "N_unmapped\t9\t9\t9\nN_noFeature\t1\t9000000\t1\n"
    columns = pd.concat([counts, counts * forward, counts * (1 - forward)], axis="columns")
    return tallies + columns.round().astype(int).to_csv(sep="\t", header=False)


def rcc(counts):
    rows = "".join(f"Endogenous,{gene},NM_1.1,{count:.0f}\n" for gene, count in counts.items())
    return (
        f"<Header>\nFileVersion,1.7\n</Header>\n\n<Sample_Attributes>\nID,{counts.name}\n"
        "</Sample_Attributes>\n\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
        f"Positive,POS_A(128),ERCC_1.1,9000\nLigation,LIG_POS_A,x,70\n{rows}</Code_Summary>\n\n"
        "<Messages>\n</Messages>\n"
    ).replace("\n", "\r\n")


def files_of(name, write, values=COUNTS):
    return {name.format(own, at): write(values[own]) for at, own in enumerate(IDS)}


@pytest.fixture
def read(tmp_path):
    return lambda *arguments, **options: read_in(tmp_path, *arguments, **options)


def source_in(folder, files, sheet=SHEET, transcripts=None, packed=""):
    root = folder / f"counts{packed}"
    files = {
        name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()
    }
    files = {n: gzip.compress(text) if n.endswith(".gz") else text for n, text in files.items()}
    if packed == ".zip":
        with zipfile.ZipFile(root, "w") as archive:
            for name in reversed(files):
                archive.writestr(name, files[name])
    elif packed:
        with tarfile.open(root, "w:gz" if packed.endswith("gz") else "w") as archive:
            for name in reversed(files):
                member = tarfile.TarInfo(name)
                member.size = len(files[name])
                archive.addfile(member, io.BytesIO(files[name]))
    else:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    tables = {"samples": sheet, "transcripts": transcripts}
    for name in filter(tables.get, tables):
        (folder / name).write_text(tables[name])
    return Source(expression=root, **{name: folder / name for name in filter(tables.get, tables)})


def read_in(folder, *arguments, **options):
    return read_source(source_in(folder, *arguments, **options), Services(), label="group")


def assert_reads(dataset, values=COUNTS):
    assert_frame_equal(dataset.values, values, check_names=False)
    assert not dataset.dropped


LOGS = {
    "a1/logs/salmon_quant.log": "done",
    "a1/aux_info/ambig_info.tsv": "UniqueCount\tAmbigCount\n1\t2\n",
    "a1/run_info.json": "{}",
    "a1_Log.final.out": "reads |\t5",
    "a1_SJ.out.tab": "chr1\t5\t9",
    "MANIFEST.txt": "id\tfilename",
    "__MACOSX/a1/quant.sf": "junk",
}
LAID_OUT = [
    ("{}/quant.sf", salmon),
    ("{}_quant/quant.sf.gz", salmon),
    ("run/{}/salmon/quant.sf", salmon),
    ("{}.quant.sf.txt", salmon),
    ("{}/abundance.tsv", kallisto),
    ("GSM100{1}_{0}_abundance.tsv.gz", kallisto),
    ("GSM100{1}_{0}.txt.gz", kallisto),
    ("{0}/{0}.genes.results", rsem_genes),
    ("{}/rsem.genes.results.gz", rsem_genes),
    ("{}.isoforms.results", rsem_isoforms),
    ("{}_ReadsPerGene.out.tab", star),
    ("{}ReadsPerGene.out.tab.gz", star),
    ("{}/ReadsPerGene.out.tab", star),
    ("{}.counts.txt", star),
    ("{0}/file{1}.rna_seq.augmented_star_gene_counts.tsv", gdc),
    ("20240101_cartridge_0{1}.RCC", rcc),
    ("GSM100{1}_{0}.RCC.gz", rcc),
    ("{}.htseq.counts", plain),
    ("{}.csv", tabbed("gene,FPKM,count\n", "{},0.5,{}")),
]


@pytest.mark.parametrize(("name", "write"), LAID_OUT, ids=[own[0] for own in LAID_OUT])
@pytest.mark.parametrize("packed", ["", ".tar"])
def test_each_tools_layout(read, name, write, packed):
    dataset = read(files_of(name, write) | LOGS, packed=packed)
    assert_reads(dataset)
    assert list(dataset.samples["group"]) == list("aabb")


@pytest.mark.parametrize("packed", [".tar.gz", ".zip"])
def test_other_archives(read, packed):
    assert_reads(read(files_of("./all/{}.RCC", rcc), packed=packed))


@pytest.mark.parametrize("write", [salmon, star, rcc])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("NumReads", "num_reads").replace("Name", "NAME"),
        lambda text: text.replace(",", ";").replace("\t", ";").replace(".000", ",000"),
        lambda text: text.replace("\n", "\t\n") if "\t" in text else text.replace("\r", ",,\r"),
    ],
)
def test_one_file_that_was_saved_again(read, write, resave):
    files = files_of("{}.txt", write)
    assert_reads(read(files | {"a2.txt": resave(write(COUNTS["a2"][::-1]))}))


@pytest.mark.parametrize(
    ("shares", "expected", "said"),
    [
        ([0.9] * 4, 0.9, "column 3 (forward)"),
        ([0.1] * 4, 0.9, "column 4 (reverse)"),
        ([0.5] * 4, 1, "column 2 (unstranded)"),
        ([0.1, 0.1, 0.1, 0.5], 1, "libraries differ"),
    ],
)
def test_the_strand_is_chosen_from_the_totals(read, shares, expected, said):
    pairs = zip(IDS, shares, strict=True)
    dataset = read({f"{own}.ReadsPerGene.out.tab": star(COUNTS[own], part) for own, part in pairs})
    assert_reads(dataset, (COUNTS * expected).round())
    assert said in dataset.notes[1]


@pytest.mark.parametrize(("name", "write"), [("{}/quant.sf", salmon), ("{}.RCC", rcc)])
def test_one_samples_file_by_itself(tmp_path, name, write):
    root = source_in(tmp_path, files_of(name, write)).expression
    dataset = read_source(Source(expression=root / name.format("b1")), Services(), features=TX)
    assert_reads(dataset, COUNTS[["b1"]])


def test_a_sample_that_only_another_tool_counted_is_listed(read):
    files = files_of("{}/salmon/quant.sf", salmon) | {"b1/star/ReadsPerGene.out.tab": "unread"}
    assert list(read(files | {"c1.genes.results": "unread"}, None).dropped) == ["c1"]


def test_the_users_own_tables_outrank_the_files_they_were_made_from(read):
    raw = files_of("raw/{}_ReadsPerGene.out.tab", star, COUNTS * 2)
    assert_reads(read(raw | files_of("{}.txt", plain)))


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    source = source_in(tmp_path, files_of("{}/quant.sf", salmon))
    (source.expression / "b2").rename(tmp_path / "elsewhere")
    (source.expression / "b2").symlink_to(tmp_path / "elsewhere")
    (source.expression / "a1" / "up").symlink_to(source.expression)
    assert_reads(read_source(source, Services()))


def test_a_numbered_file_is_not_matched_to_a_row_number(read):
    with pytest.raises(InputError, match="Only 0 sample ids match"):
        read(files_of("tumour_{1}.txt", plain), ",group\n0,a\n1,a\n2,b\n3,b\n")


def test_a_gdc_folder_is_named_by_its_sample_sheet(tmp_path):
    name = "id{1}/file{1}.rna_seq.augmented_star_gene_counts.tsv"
    barcodes = [f"TCGA-AA-000{at}-01A" for at in range(4)]
    rows = [f"{name.format(0, at)[4:]}\t{own[:12]}\t{own}\n" for at, own in enumerate(barcodes)]
    cart = {"gdc_sample_sheet.tsv": "File Name\tCase ID\tSample ID\n" + "".join(rows)}
    source = source_in(tmp_path, files_of(name, gdc) | cart, None)
    dataset = read_source(source, Services(), features=TX)
    assert_reads(dataset, COUNTS.set_axis(barcodes, axis="columns"))
    assert set(dataset.genes["gene_type"]) == {"protein_coding"}
    assert source.expression / "gdc_sample_sheet.tsv" in local_files(source)


TABLES = {
    "no header": TX2GENE,
    "tximport": GENE_OF.rename("GENEID").to_csv(index_label="TXNAME"),
    "no versions": TX2GENE.replace(".3", ""),
    "genes first": pd.Series(TX, GENE_OF).to_csv(sep="\t", header=False),
    "R's row numbers": pd.DataFrame({"tx": TX, "gene": list(GENE_OF)}).to_csv(),
    "BioMart": pd.DataFrame(
        {"Gene name": "X", "Gene stable ID": list(GENE_OF), "Transcript stable ID": TX}
    ).to_csv(index=False),
}


@pytest.mark.parametrize("table", TABLES)
def test_transcripts_are_added_up(tmp_path, table):
    barred = COUNTS.rename(index="{}|ENSG1|OTTHUMG1|protein_coding|".format)
    genes = files_of("{}/quant.genes.sf", salmon, SUMS + 1)
    files = files_of("{}/quant.sf", salmon, barred) | genes
    source = source_in(tmp_path, files, transcripts=TABLES[table])
    assert_reads(read_source(source, Services()), SUMS)
    assert source.transcripts in local_files(source)


def test_genes_are_preferred_without_a_table_and_left_alone_with_one(read):
    files = files_of("{}.genes.results", rsem_genes, SUMS)
    assert_reads(read(files, transcripts=TX2GENE), SUMS)
    assert_reads(read(files | files_of("{}.isoforms.results", rsem_isoforms)), SUMS)


def test_a_third_column_names_the_genes_and_absent_transcripts_are_listed(read):
    table = GENE_OF[1:].to_frame().assign(symbol="GENE" + GENE_OF.str[-3]).to_csv(header=False)
    dataset = read(files_of("{}/quant.sf", salmon), transcripts=table)
    assert_reads(dataset, COUNTS[1:].groupby(GENE_OF).sum())
    assert list(dataset.genes["symbol"]) == ["GENE0", "GENE1", "GENE2", "GENE3"]
    assert TX[0] in dataset.notes[1]


@given(st.lists(st.integers(0, 5), min_size=12, max_size=12), st.permutations(TX), st.booleans())
def test_sums_equal_those_of_pandas(tmp_path_factory, genes, order, as_matrix):
    folder, gene_of = tmp_path_factory.mktemp("sums"), pd.Series([f"g{n}" for n in genes], TX)
    values = (COUNTS / 8).loc[order]
    source = source_in(folder, files_of("{}/quant.sf", salmon, values), None, gene_of.to_csv())
    if as_matrix:
        values.iloc[0, 0] = np.nan
        values.to_csv(folder / "matrix.csv")
        source = source.model_copy(update={"expression": folder / "matrix.csv"})
    assert_reads(read_source(source, Services()), values.groupby(gene_of).sum(min_count=1))


def test_logarithms_are_not_added_up(tmp_path):
    source = source_in(tmp_path, {"m.csv": np.log2(COUNTS / 5000).to_csv()}, None, TX2GENE)
    source = source.model_copy(update={"expression": source.expression / "m.csv"})
    with pytest.raises(InputError, match="Give unlogged values"):
        read_source(source, Services())


GOOD = salmon(COUNTS["a2"])
REFUSED = [
    ({"a2/quant.sf": GOOD[:-20]}, None, "a2/quant.sf, line 13 has fewer"),
    ({"a2/quant.sf": salmon(COUNTS["a2"][:-1])}, None, r"\(11 rows\).*different genes"),
    ({"a2/quant.sf": GOOD.replace(".000\n", "x\n", 1)}, None, "line 2, column 5"),
    ({"a2/quant.sf": ""}, None, "a2/quant.sf is empty"),
    ({"a2/quant.sf": star(COUNTS["a2"])}, None, "different tools"),
    ({"a2/quant.sf": rcc(COUNTS["a2"])[:-60]}, None, "no whole <Code_Summary>"),
    ({}, TX2GENE.replace("ENST", "ENSMUST"), "Only 0 of 12 transcripts"),
    ({}, "\n".join(TX), "no column of genes"),
]


@pytest.mark.parametrize(("changed", "table", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_bad_input_names_its_cause(read, changed, table, message):
    with pytest.raises(InputError, match=message):
        read(files_of("{}/quant.sf", salmon) | changed, transcripts=table)


def test_a_folder_without_counts_says_what_it_holds(read):
    with pytest.raises(InputError, match=r"no count files, only 'GSM1\.CEL\.gz'"):
        read({"GSM1.CEL.gz": "binary"})


def test_many_files_show_their_progress(read, capsys):
    files = {f"s{number}/quant.sf": GOOD for number in range(20)}
    assert read(files, None).values.shape == (12, 20)
    assert "Reading 20 files" in capsys.readouterr().err


@pytest.mark.parametrize("write", [salmon, star, rcc])
def test_damaged_files_are_read_or_refused(tmp_path, write):
    rng, pieces = random.Random(0), [*'\t\n\r,"#<é\0', "", "nan", "1e999", "-3"]
    for _ in range(25):
        files, name = files_of("{}.txt", write), rng.choice(["a1.txt", "b1.txt"])
        at, cut = rng.randrange(len(files[name])), rng.choice([0, 1, 30, 9000])
        files[name] = files[name][:at] + rng.choice(pieces) + files[name][at + cut :]
        try:
            assert not np.isinf(read_in(tmp_path, files).values).any(axis=None)
        except InputError as error:
            assert name in str(error)
