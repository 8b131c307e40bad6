# Score the panels and their baselines, test for signal, and gather the tables.


rule evaluate:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
        ballots=f"{UNIT}/ballots.json",
    output:
        predictions=f"{UNIT}/{{estimate}}/{{chunk}}/predictions.npz",
        panels=f"{UNIT}/{{estimate}}/{{chunk}}/panels.json",
    log:
        f"{LOG}/evaluate.{{estimate}}.{{chunk}}.log",
    benchmark:
        f"{TIME}/evaluate.{{estimate}}.{{chunk}}.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(900, 9),
        runtime=minutes(30, 120),
    params:
        part=part_of,
        recipe=estimate_settings("consensus"),
        seed=seed_of,
        code=code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule baselines:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
        panels=f"{UNIT}/{{estimate}}/{{chunk}}/panels.json",
        columns="work/cohort/columns.parquet",
    output:
        predictions=f"{UNIT}/{{estimate}}/{{chunk}}/baselines.npz",
        details=f"{UNIT}/{{estimate}}/{{chunk}}/baselines.json",
    log:
        f"{LOG}/baselines.{{estimate}}.{{chunk}}.log",
    benchmark:
        f"{TIME}/baselines.{{estimate}}.{{chunk}}.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(900, 14),
        runtime=minutes(30, 240),
    params:
        part=part_of,
        recipe=estimate_settings("baselines", "search"),
        covariates=lambda wildcards: plan().get("covariates"),
        seed=seed_of,
        code=code("baselines"),
    script:
        "../scripts/baselines.py"


rule permutation_test:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
    output:
        f"{UNIT}/test.json",
    log:
        f"{LOG}/permutation_test.log",
    benchmark:
        f"{TIME}/permutation_test.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(700, 6),
        runtime=minutes(10, 30),
    params:
        # Enough for a corrected p-value to fall well below 0.05.
        permutations=lambda wildcards: max(
            recipe_of(wildcards).verdict.permutations, 50 * len(plan()["comparisons"])
        ),
        impute=lambda wildcards: recipe_of(wildcards).impute,
        seed=seed_of,
        code=code("permutation_test"),
    script:
        "../scripts/permutation_test.py"


rule permute_pipeline:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
    output:
        f"{UNIT}/permutations/{{chunk}}.json",
    log:
        f"{LOG}/permute_pipeline.{{chunk}}.log",
    benchmark:
        f"{TIME}/permute_pipeline.{{chunk}}.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(900, 9),
        runtime=minutes(60, 120),
    params:
        recipe=settings("folds", "search", "consensus", "final", "impute"),
        seed=seed_of,
        code=code("permute_pipeline"),
    script:
        "../scripts/permute_pipeline.py"


rule summarise:
    input:
        **FINDINGS,
        searches=searches,
        samples=SAMPLES,
        columns="work/cohort/columns.parquet",
        depths=rules.normalise.output.samples,
    output:
        [f"{UNIT}/tables/{name}.parquet" for name in UNIT_TABLES],
    log:
        f"{LOG}/summarise.log",
    benchmark:
        f"{TIME}/summarise.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(800, 6),
        runtime=minutes(10, 20),
    params:
        findings=findings,
        confounders=lambda wildcards: plan().get("confounders"),
        label=STUDY.cohort.label,
        code=code("summarise"),
    script:
        "../scripts/summarise.py"


rule gather:
    input:
        tables=lambda wildcards: [
            path.format(**unit) for unit in units() for path in rules.summarise.output
        ],
        tests=each_unit(f"{UNIT}/test.json"),
        permutations=lambda wildcards: [
            f"{UNIT}/permutations/{number}.json".format(**unit)
            for unit in units()
            for number in range(pipeline_permutations(unit))
        ],
        record=rules.normalise.output.record,
    output:
        [f"work/tables/{name}.parquet" for name in ("verdicts", *UNIT_TABLES)],
    log:
        "work/logs/gather.log",
    benchmark:
        "work/times/gather.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(700, 0),
        runtime=minutes(10, 0),
    params:
        tables=UNIT_TABLES,
        code=code("gather"),
    script:
        "../scripts/gather.py"
