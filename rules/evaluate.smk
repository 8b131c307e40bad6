# Score the panels and their baselines, test for signal, and freeze the models.


# Fit each fold's panel, fuse the classifiers by Borda count, and run the baselines.
rule evaluate:
    input:
        matrix=MATRIX,
        comparison=COMPARISON,
        ballots=f"{UNIT}/ballots.json",
        columns="work/cohort/columns.parquet",
        genes=GENES,
    output:
        predictions=f"{UNIT}/evaluations/{{part}}.npz",
        chosen=f"{UNIT}/evaluations/{{part}}.json",
    log:
        f"{LOG}/evaluate.{{part}}.log",
    benchmark:
        f"{TIME}/evaluate.{{part}}.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("evaluate")
    resources:
        **needs("evaluate"),
    params:
        tasks=lambda wildcards: packing(wildcards).estimates[int(wildcards.part)].tasks,
        scoring=settings(*Scoring.model_fields),
        positive=positive_if_used,
        covariates=given(QUESTION.covariates),
        files=digest(
            lambda wildcards: gene_files(Genes(), recipe_of(wildcards).baselines.signatures)
        ),
        seed=seed_of,
        code=code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule permutation_test:
    input:
        matrix=MATRIX,
        comparison=COMPARISON,
    output:
        f"{UNIT}/test.json",
    log:
        f"{LOG}/permutation_test.log",
    benchmark:
        f"{TIME}/permutation_test.tsv"
    priority: AFTER_SEARCHES / 2
    conda:
        PYTHON
    threads: share("matrix")
    resources:
        **needs("matrix"),
    params:
        # Enough for a corrected p-value to fall well below 0.05.
        permutations=lambda wildcards: max(
            recipe_of(wildcards).verdict.permutations, 50 * len(plan()["comparisons"])
        ),
        seed=seed_of,
        code=code("permutation_test"),
    script:
        "../scripts/permutation_test.py"


rule permute_pipeline:
    input:
        matrix=MATRIX,
        comparison=COMPARISON,
    output:
        f"{UNIT}/permutations/{{part}}.json",
    log:
        f"{LOG}/permute_pipeline.{{part}}.log",
    benchmark:
        f"{TIME}/permute_pipeline.{{part}}.tsv"
    conda:
        PYTHON
    threads: share("evaluate")
    resources:
        **needs("evaluate"),
    params:
        choosing=settings(*Choosing.model_fields),
        recipe=settings("folds", "impute"),
        seed=seed_of,
        code=code("permute_pipeline"),
    script:
        "../scripts/permute_pipeline.py"


# The tables, the verdict and the frozen model, which is tested on any external cohorts.
rule summarise:
    input:
        cohort=rules.cohort.output,
        normalised=rules.normalise.output,
        comparison=COMPARISON,
        searches=searches,
        ballots=f"{UNIT}/ballots.json",
        predictions=each_part("npz"),
        chosen=each_part("json"),
        tests=lambda wildcards: expand(
            f"{UNIT}/test.json", recipe=wildcards.recipe, comparison=plan()["comparisons"]
        ),
        permutations=pipeline_permutations,
        external=expand("work/external/{name}/cohort.json", name=STUDY.validation),
        external_data=expand(
            "work/external/{name}/{file}", name=STUDY.validation, file=COHORT_FILES
        ),
    output:
        directory(f"{UNIT}/results"),
    log:
        f"{LOG}/summarise.log",
    benchmark:
        f"{TIME}/summarise.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("matrix")
    resources:
        **needs("matrix"),
    params:
        recipe=settings(),
        positive=lambda wildcards: plan()["positive"],
        study=given({"name": STUDY.name, "seed": STUDY.seed, "question": dump(QUESTION)}),
        external={name: dump(own.normalise) for name, own in STUDY.validation.items()},
        seed=seed_of,
        code=code("summarise"),
    script:
        "../scripts/summarise.py"


rule deliver:
    input:
        f"{UNIT}/results",
    output:
        model="models/{recipe}/{comparison}.json",
        card=report(
            "cards/{recipe}/{comparison}.txt",
            caption="../resources/captions/card.rst",
            category="Models",
            labels={"recipe": "{recipe}", "comparison": "{comparison}"},
        ),
    log:
        f"{LOG}/deliver.log",
    priority: AFTER_SEARCHES
    localrule: True
    conda:
        PYTHON
    shell:
        "(cp {input:q}/model.json {output.model:q} && cp {input:q}/card.txt {output.card:q}) 2>{log:q}"
