"""Counts (genes x samples) as each kind of program writes them. Each writer returns its path."""

from functools import partial
from pathlib import Path

import anndata
import pandas as pd
import rdata

RCC = (
    "<Header>\nFileVersion,1.7\n</Header>\n\n<Sample_Attributes>\nID,{sample}\n"
    "</Sample_Attributes>\n\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
)
# The file's name, its head, a row, and its end.
PER_SAMPLE = {
    "Salmon": (
        "{}/quant.sf",
        "Name\tLength\tEffectiveLength\tTPM\tNumReads\n",
        "{}\t900\t750.5\t1.25\t{}.000\n",
        "",
    ),
    "kallisto": (
        "{}/abundance.tsv",
        "target_id\tlength\teff_length\test_counts\ttpm\n",
        "{}\t900\t750.5\t{}\t1.25\n",
        "",
    ),
    "RSEM": (
        "{}.genes.results",
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
        "{}\tx,y\t900\t750\t{}\t1\t2\n",
        "",
    ),
    "STAR": ("{}.ReadsPerGene.out.tab", "N_unmapped\t9\t9\t9\n", "{0}\t{1}\t3\t{1}\n", ""),
    "RCC": ("{}.RCC", RCC, "Endogenous,{},NM_1.1,{}\n", "</Code_Summary>\n"),
}


def write_folder(layout: tuple[str, str, str, str], counts: pd.DataFrame, folder: Path) -> Path:
    name, head, row, end = layout
    for sample, own in counts.items():
        (path := folder / name.format(sample)).parent.mkdir(parents=True, exist_ok=True)
        rows = "".join(row.format(*pair) for pair in own.items())
        path.write_text(head.format(sample=sample) + rows + end)
    return folder


def write_file(suffix: str, write, counts: pd.DataFrame, stem: Path) -> Path:
    write(counts, path := stem.with_suffix(suffix))
    return path


def write_long(counts: pd.DataFrame, path: Path) -> None:
    counts.rename_axis(columns="sample").stack().rename("value").to_csv(path)


WRITERS = {
    "CSV": partial(write_file, ".csv", pd.DataFrame.to_csv),
    "long": partial(write_file, ".csv", write_long),
    "rds": partial(write_file, ".rds", lambda own, path: rdata.write_rds(path, own.astype(float))),
    "h5ad": partial(write_file, ".h5ad", lambda own, path: anndata.AnnData(own.T).write(path)),
    **{name: partial(write_folder, layout) for name, layout in PER_SAMPLE.items()},
}
