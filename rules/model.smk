# Freeze each model that has a held-out score, and test it on outside cohorts.

MODELS = each_unit("models/{recipe}/{comparison}.json", held_out=True)


rule freeze:
    input:
        **FINDINGS,
        cohort=rules.cohort.output,
        frozen=rules.normalise.output.frozen,
        metrics=f"{UNIT}/tables/metrics.parquet",
        verdicts="work/tables/verdicts.parquet",
    output:
        model="models/{recipe}/{comparison}.json",
        card=report(
            "cards/{recipe}/{comparison}.txt",
            caption="../resources/captions/card.rst",
            category="Models",
            labels={"recipe": "{recipe}", "comparison": "{comparison}"},
        ),
    log:
        f"{LOG}/freeze.log",
    benchmark:
        f"{TIME}/freeze.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(800, 5),
        runtime=minutes(5, 10),
    params:
        findings=findings,
        study=STUDY.name,
        seed=seed_of,
        provenance=lambda wildcards: {
            "seed": STUDY.seed,
            "recipe": wildcards.recipe,
            "settings": dump(recipe_of(wildcards), "folds", "search", "consensus", "final"),
        },
        code=code("freeze"),
    script:
        "../scripts/freeze.py"


rule validate:
    input:
        models=MODELS,
        training=rules.cohort.output,
        outside=expand("work/outside/{name}/cohort.json", name=STUDY.validation),
    output:
        "work/tables/validation.parquet",
    log:
        "work/logs/validate.log",
    benchmark:
        "work/times/validate.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(800, 12, source_mb),
        runtime=minutes(10, 30, source_mb),
    params:
        normalise={name: dump(own.normalise) for name, own in STUDY.validation.items()},
        code=code("validate"),
    script:
        "../scripts/validate.py"
