# Enrich, draw, gather the tables and write the report.

ONE_ALIQUOT = [name for name, own in STUDY.recipes.items() if own.aliquots == "earliest"]


# Pathways, by over-representation and by rank. No other analysis waits for their libraries.
rule enrich:
    input:
        results=f"{UNIT}/results",
        matrix=MATRIX,
        comparison=COMPARISON,
        genes=GENES,
        cohort="work/cohort/cohort.json",
        downloads=GENE_SETS,
    output:
        directory(f"{UNIT}/pathways"),
    log:
        f"{LOG}/enrich.log",
    benchmark:
        f"{TIME}/enrich.tsv"
    priority: 2 * AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("enrich")
    resources:
        **needs("enrich"),
    params:
        enrichment=given(dump(STUDY.enrichment)),
        seed=seed_of,
        files=digest(lambda wildcards: STUDY.enrichment.local_files()),
        code=code("enrich"),
    script:
        "../scripts/enrich.py"


rule gather_pathways:
    input:
        each_unit(f"{UNIT}/pathways"),
    output:
        layout.table_paths(layout.OF_PATHWAYS),
        about=layout.ABOUT_GENE_SETS,
    log:
        "work/logs/gather_pathways.log",
    benchmark:
        "work/times/gather_pathways.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("light")
    resources:
        **needs("light"),
    params:
        code=code("gather_pathways"),
    script:
        "../scripts/gather_pathways.py"


rule describe_cohort:
    input:
        cohort=rules.cohort.output,
        matrix=MATRIX,
        samples=SAMPLES,
    output:
        layout.table_paths(layout.OF_THE_COHORT),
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
    threads: share("matrix")
    resources:
        **needs("matrix"),
    params:
        one_aliquot=ONE_ALIQUOT,
        all_aliquots=len(ONE_ALIQUOT) < len(STUDY.recipes),
        code=code("describe_cohort"),
    script:
        "../scripts/describe_cohort.py"


# The figures of genes and those of scores are two jobs, because nothing else is left to run.
rule draw:
    input:
        f"{UNIT}/results",
    output:
        directory(f"{UNIT}/figures.{{subject}}"),
    log:
        f"{LOG}/draw.{{subject}}.log",
    benchmark:
        f"{TIME}/draw.{{subject}}.tsv"
    priority: 2 * AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("light")
    resources:
        **needs("light"),
    params:
        code=code("draw"),
    script:
        "../scripts/draw.py"


rule figures:
    input:
        genes=f"{UNIT}/figures.genes",
        scores=f"{UNIT}/figures.scores",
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
    priority: AFTER_SEARCHES
    localrule: True
    conda:
        PYTHON
    shell:
        "(mkdir -p {output:q} && cp {input.genes:q}/* {input.scores:q}/* {output:q}) 2>{log:q}"


rule gather:
    input:
        rules.describe_cohort.output,
        results=each_unit(f"{UNIT}/results"),
        cohort="work/cohort/cohort.json",
        external=expand("work/external/{name}/cohort.json", name=STUDY.validation),
        samples=SAMPLES,
        plan=PLAN,
        normalisation=rules.normalise.output.record,
    output:
        [
            (
                report(
                    path,
                    caption=f"../resources/captions/{name}.rst",
                    category="Tables",
                    labels={"table": name},
                )
                if name in layout.HEADLINES
                else path
            )
            for name, path in zip(GATHERED, layout.table_paths(GATHERED))
        ],
        layout.table_paths(layout.OF_PATIENTS),
        NOT_FOUND,
        about=layout.ABOUT,
    log:
        "work/logs/gather.log",
    benchmark:
        "work/times/gather.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("libraries")
    resources:
        **needs("libraries"),
    params:
        gathered=GATHERED,
        tables=TABLES,
        participants=given(
            {
                "one_aliquot": ONE_ALIQUOT,
                "named": [*QUESTION.covariates, *QUESTION.confounders],
                "outcomes": [
                    ("", QUESTION.outcome_columns),
                    *((name, own.cohort.outcome_columns) for name, own in EXTERNAL.items()),
                ],
            }
        ),
        frozen=each_unit("{recipe}/{comparison}", held_out=True),
        code=code("gather"),
    script:
        "../scripts/gather.py"


rule workbook:
    input:
        rules.gather.output,
        PATHWAYS,
    output:
        "results.xlsx",
    log:
        "work/logs/workbook.log",
    benchmark:
        "work/times/workbook.tsv"
    conda:
        PYTHON
    threads: share("libraries")
    resources:
        **needs("libraries"),
    params:
        code=code("workbook"),
    script:
        "../scripts/workbook.py"


rule report:
    input:
        rules.gather.output,
        PATHWAYS,
        "figures/cohort",
        each_unit("figures/recipes/{recipe}/{comparison}"),
        each_unit("models/{recipe}/{comparison}.json", held_out=True),
    output:
        page="report.html",
        summary="work/summary.txt",
    log:
        "work/logs/report.log",
    benchmark:
        "work/times/report.tsv"
    conda:
        PYTHON
    threads: share("libraries")
    resources:
        **needs("libraries"),
    params:
        study=given(STUDY.model_dump(mode="json", exclude={"services", "out"}, exclude_unset=True)),
        code=code("report"),
    script:
        "../scripts/report.py"
