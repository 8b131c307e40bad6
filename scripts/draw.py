from pathlib import Path

from harness import job

from genequorum.report.figures.draw import gene_figures, score_figures
from genequorum.report.figures.plot import save_figures
from genequorum.report.names import subject
from genequorum.results.load import load_results

with job(snakemake):
    draw = gene_figures if snakemake.wildcards.subject == "genes" else score_figures
    (result,) = load_results(snakemake.input[0]).comparisons
    save_figures(Path(snakemake.output[0]), draw(result), subject(result))
