from pathlib import Path

from harness import job

from genequorum.artifacts import write_tsv
from genequorum.report.export import write_workbook
from genequorum.report.results import read_tables

with job(snakemake):
    tables = read_tables(snakemake.input)
    for path in (*snakemake.output.headlines, *snakemake.output.others):
        write_tsv(path, tables[Path(path).stem])
    write_workbook(snakemake.output.workbook, tables)
