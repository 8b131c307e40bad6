from harness import job

from genequorum.report.export import write_workbook
from genequorum.results.load import load_results

with job(snakemake):
    write_workbook(snakemake.output[0], load_results(".").tables)
