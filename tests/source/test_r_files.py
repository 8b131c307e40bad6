"""Files that R saved, against the text that R writes for the same object."""

import subprocess

import pandas as pd
import pytest

from genequorum.errors import InputError
from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services

pytestmark = [pytest.mark.needs_r, pytest.mark.xdist_group("r files")]

SAVE = """
m <- matrix(1:20 * 7L, 5, dimnames = list(c("A", "B", "\\u00c9", "D", "E"), paste0("s", 1:4)))
whole <- m
m[2, 2] <- NA
write.csv(m, "expected.csv", fileEncoding = "UTF-8")
sheet <- data.frame(group = factor(c("y", NA, "x", "x")), age = 1:4, row.names = colnames(m))
saveRDS(m, "integers.rds")
saveRDS(m + 0, "doubles.rds", compress = "xz")
saveRDS(m, "old.rds", version = 2, compress = "bzip2")
saveRDS(m, "ascii.rds", ascii = TRUE)
saveRDS(t(m), "transposed.rds", compress = FALSE)
saveRDS(`mode<-`(m, "character"), "text.rds")
named <- m
names(dimnames(named)) <- c("Tags", "Samples")
saveRDS(named, "named.rds")
saveRDS(as.data.frame(m), "frame.rds")
saveRDS(data.frame(gene = factor(rownames(m)), m, row.names = NULL), "column.rds")
save(m, file = "one.rda")
helper <- function(x) x
save(m, sheet, helper, file = "workspace.RData")
save(m, whole, file = "two.RData")
saveRDS(unname(m), "bare.rds")
saveRDS(edgeR::DGEList(whole), "dge.rds")
saveRDS(list(counts = whole, length = whole), "tximport.rds")
set <- Biobase::ExpressionSet(whole)
save(set, sheet, file = "set.RData")
saveRDS(Matrix::Matrix(whole, sparse = TRUE), "sparse.rds")
"""


def run_r(code, folder):
    subprocess.run(["env", "LC_ALL=C.UTF-8", "Rscript", "-e", code], cwd=folder, check=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "save.R").write_text(SAVE)
    run_r('source("save.R")', folder)
    return folder


def read(folder, name):
    source = Source(expression=folder / name, samples=folder / "workspace.RData")
    return read_source(source, Services(), label="group")


@pytest.mark.parametrize(
    "name",
    [f"{name}.rds" for name in ("integers", "doubles", "old", "ascii", "transposed", "text")]
    + ["named.rds", "frame.rds", "column.rds", "one.rda", "workspace.RData"],
)
def test_matrices_and_data_frames(saved, name):
    dataset, expected = read(saved, name), pd.read_csv(saved / "expected.csv", index_col=0)
    pd.testing.assert_frame_equal(dataset.values, expected.astype(float))
    assert list(dataset.samples["group"]) == ["y", "", "x", "x"]


def test_any_other_object_gets_a_line_of_r_that_works(saved):
    names = ["two.RData", "dge.rds", "tximport.rds", "set.RData", "sparse.rds"]
    lines = []
    for name in names:
        with pytest.raises(InputError, match="In R, export the table with") as refusal:
            read(saved, name)
        lines += [str(refusal.value).splitlines()[-1].replace("expression", name)]
    run_r(";".join(lines), saved)
    for name in names:
        assert read(saved, f"{name}.csv").values["s4"].tolist() == [112, 119, 126, 133, 140]


def test_a_matrix_without_names(saved):
    with pytest.raises(InputError, match="without column names"):
        read(saved, "bare.rds")
