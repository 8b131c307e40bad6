# From an expression cohort to a gene panel, its held-out scores and a report.

from snakemake.utils import min_version

min_version("9.20")


include: "rules/common/study.smk"


workdir: str(STUDY.out)


include: "rules/common/plan.smk"
include: "rules/common/resources.smk"
include: "rules/common/cohort.smk"
include: "rules/cohort.smk"
include: "rules/search.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


report: "resources/captions/workflow.rst"


rule all:
    default_target: True
    input:
        "report.html",
        "results.xlsx",
        TABLES,
        each_unit("models/{recipe}/{comparison}.json", held_out=True),
        gene_sets_to_retry(),


onstart:
    start_run()


onsuccess:
    end_run()


onerror:
    release_unwritten(Path.cwd())
