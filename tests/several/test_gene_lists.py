import pandas as pd
import pytest

from genequorum.cohort.covariates import coding_of, encode, numbers_in
from genequorum.errors import InputError
from genequorum.source.gene_lists import read_gene_list
from genequorum.splits.candidates import candidate_genes, find_signatures
from genequorum.study.genes import Genes
from genequorum.study.recipe import Baselines

GENES = pd.DataFrame(
    {"gene": ["p1", "p2", "p3", "p4"], "symbol": ["GBP5", "DUSP3", "KLF2", "GBP5"]}
)
NAMES = ["GBP5", "DUSP3", "KLF2"]


@pytest.mark.parametrize(
    ("text", "column", "numbers"),
    [
        ("GBP5\nDUSP3\nKLF2", None, None),
        ("\ufeffGene Symbol\r\nGBP5 \r\n\r\nDUSP3\r\nKLF2\r\n", None, None),
        ("# mine\nGBP5, DUSP3, KLF2\n", None, None),
        ('"x"\n"GBP5"\n"DUSP3"\n"KLF2"\n', None, None),
        ('"","x"\n"1","GBP5"\n"2","DUSP3"\n"3","KLF2"\n', None, None),
        (
            "Code Class,Name,Accession\nEndogenous,GBP5,NM_1\nEndogenous,DUSP3,NM_2\n"
            "Housekeeping,KLF2,NM_3\nPositive,POS_A,E1\n",
            None,
            None,
        ),
        (
            "gene\tcoef\n(Intercept)\t3\nGBP5\t0.5\nDUSP3\t0.25\nKLF2\t−1\n",
            "weight",
            [0.5, 0.25, -1],
        ),
        ("Gen;Weight\nGBP5;0,5\nDUSP3;0,25\nKLF2;-1\n", "weight", [0.5, 0.25, -1]),
        ("GBP5\t0.5\nDUSP3\t0.25\nKLF2\t-1\n", "weight", [0.5, 0.25, -1]),
        ("id,gene,symbol,coef\n1,E1,GBP5,2\n2,DUSP3,NA,1\n3,KLF2,,-1\n", "weight", [2, 1, -1]),
        ("GBP5,up\nDUSP3,Up\nKLF2,down\n", "direction", [1, 1, -1]),
        ("direction,symbol\n+,GBP5\n+,DUSP3\n-,KLF2\n", "direction", [1, 1, -1]),
        ("up,down\nGBP5,KLF2\nDUSP3,\n", "direction", [1, 1, -1]),
    ],
)
def test_lists_as_users_keep_them(tmp_path, text, column, numbers):
    (tmp_path / "list.txt").write_text(text, encoding="utf-8")
    found = read_gene_list(tmp_path / "list.txt")
    assert found.index.tolist() == NAMES
    assert found.to_dict("list") == ({column: numbers} if column else {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty|names no gene"),
        ("gene,weight\nA,1\nB,big\n", "weight of 'B' is not a number"),
    ],
)
def test_a_list_that_cannot_be_used_names_the_cause(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_gene_list(tmp_path / "list.txt")


def test_files_and_names_mix_and_what_is_not_found_is_listed(tmp_path):
    (tmp_path / "set.txt").write_text("gbp5\nKLF2\nNOPE\n")
    missing, context = {}, {"folder": tmp_path}
    genes = Genes.model_validate({"candidates": "set.txt", "include": "DUSP3"}, context=context)
    rows, forced = candidate_genes(GENES, genes, [], missing)
    assert (rows.tolist(), forced.tolist()) == ([0, 1, 2, 3], [1])
    given = {"mine": "set.txt", "sweeney": {"up": ["GBP5", "DUSP3", "GONE"], "down": "KLF2"}}
    signatures = Baselines.model_validate({"signatures": given}, context=context).signatures
    found = find_signatures(signatures, GENES, missing)
    assert found["mine"].weights is None
    assert found["sweeney"].weights.tolist() == [0.5, 0.5, -1]
    assert missing == {
        "genes.candidates": ["NOPE"],
        "signature mine": ["NOPE"],
        "signature sweeney": ["GONE"],
    }


def test_stages_keep_their_order_and_other_text_gets_indicators():
    table = pd.DataFrame(
        {"Stage": ["Stage IB", "stage iiia", "IV", "Stage X"], "sex": ["F", "M", "f", ""]}
    )
    coding = coding_of(table, ["stage", "sex"])
    features = pd.DataFrame(encode(table, coding)).fillna(-1)
    assert features.to_numpy().tolist() == [[1, 3, 4, -1], [1, 0, 1, -1], [0, 1, 0, -1]]
    with pytest.raises(InputError, match="holds 'other', but the model needs one of 'F', 'M'"):
        encode(table.assign(sex="other"), coding)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,250", "980"], [1250, 980]),
        (["1,250", "9,8"], [1.25, 9.8]),
        (["1,250.5", "7"], [1250.5, 7]),
    ],
)
def test_a_comma_is_a_decimal_point_unless_the_column_shows_otherwise(cells, numbers):
    assert numbers_in(pd.Series(cells)).tolist() == numbers


@pytest.mark.parametrize(("mean", "number"), [(900, 1250), (0.9, 1.25)])
def test_one_patients_comma_is_read_as_in_training(mean, number):
    assert encode(pd.DataFrame({"ldh": ["1,250"]}), {"ldh": []}, [mean]) == [[number]]
