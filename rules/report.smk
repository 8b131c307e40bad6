# Enrich, draw, export and write the report.

HEADLINES = ("metrics", "panels", "verdicts")
TABLES = ["verdicts", *UNIT_TABLES, "cohort_classes", "dropped", "outlying_batches"]
TABLES += ["enrichment", "biomarkers"] * bool(STUDY.enrichment.gene_sets)
TABLES += ["validation"] * bool(STUDY.validation)
GATHERED = [f"work/tables/{name}.parquet" for name in TABLES]


rule enrich:
    input:
        lists="work/tables/gene_lists.parquet",
        verdicts="work/tables/verdicts.parquet",
        genes=GENES,
        downloads=GENE_SETS,
    output:
        tables=multiext("work/tables/", "enrichment.parquet", "biomarkers.parquet"),
        notes="work/enrichment.json",
    log:
        "work/logs/enrich.log",
    benchmark:
        "work/times/enrich.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(1200, 0),
        runtime=minutes(15, 0),
    params:
        enrichment=dump(STUDY.enrichment),
        files=file_fingerprint(STUDY.enrichment.local_files()),
        code=code("enrich"),
    script:
        "../scripts/enrich.py"


rule describe_cohort:
    input:
        cohort=rules.cohort.output,
        matrix=MATRIX,
        checks=rules.normalise.output.samples,
    output:
        tables=multiext(
            "work/tables/", "cohort_classes.parquet", "dropped.parquet", "outlying_batches.parquet"
        ),
        figures=report(
            directory("figures/cohort"),
            patterns=["{figure}.png"],
            caption="../resources/captions/cohort.rst",
            category="Cohort",
            labels={"figure": "{figure}"},
        ),
    log:
        "work/logs/describe_cohort.log",
    benchmark:
        "work/times/describe_cohort.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(800, 4),
        runtime=minutes(10, 10),
    params:
        one_aliquot=[name for name, own in STUDY.recipes.items() if own.aliquots == "earliest"],
        code=code("describe_cohort"),
    script:
        "../scripts/describe_cohort.py"


rule figures:
    input:
        **FINDINGS,
        searches=searches,
        tables=rules.summarise.output,
        verdicts="work/tables/verdicts.parquet",
    output:
        report(
            directory("figures/recipes/{recipe}/{comparison}"),
            patterns=["{figure}.png"],
            caption="../resources/captions/figures.rst",
            category="Recipe {recipe}",
            subcategory="{comparison}",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOG}/figures.log",
    benchmark:
        f"{TIME}/figures.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(900, 6),
        runtime=minutes(10, 10),
    params:
        findings=findings,
        evaluations=lambda wildcards: recipe_of(wildcards).search.evaluations,
        code=code("figures"),
    script:
        "../scripts/figures.py"


rule export:
    input:
        GATHERED,
    output:
        headlines=[
            report(
                f"{name}.tsv",
                caption=f"../resources/captions/{name}.rst",
                category="Tables",
                labels={"table": name},
            )
            for name in HEADLINES
        ],
        others=[f"tables/{name}.tsv" for name in TABLES if name not in HEADLINES],
        workbook="results.xlsx",
    log:
        "work/logs/export.log",
    benchmark:
        "work/times/export.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(1200, 0),
        runtime=minutes(10, 0),
    params:
        code=code("export"),
    script:
        "../scripts/export.py"


rule report:
    input:
        tables=GATHERED,
        figures=each_unit("figures/recipes/{recipe}/{comparison}"),
        cohort_figures="figures/cohort",
        cohort="work/cohort/cohort.json",
        normalisation=rules.normalise.output.record,
        enrichment=rules.enrich.output.notes if STUDY.enrichment.gene_sets else [],
        models=MODELS,
    output:
        page="report.html",
        summary="work/summary.txt",
    log:
        "work/logs/report.log",
    benchmark:
        "work/times/report.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(1000, 0),
        runtime=minutes(10, 0),
    params:
        study=STUDY.model_dump(mode="json", exclude={"services", "out"}, exclude_unset=True),
        code=code("report"),
    script:
        "../scripts/report.py"
