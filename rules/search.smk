# Split, screen, search and vote.


# Draw the outer folds, and screen the genes in each split.
rule screen:
    input:
        matrix=MATRIX,
        samples=SAMPLES,
        genes=GENES,
        record=rules.normalise.output.record,
        columns="work/cohort/columns.parquet",
        external=lambda wildcards: external_genes(recipe_of(wildcards).genes.measured_in),
    output:
        comparison=COMPARISON,
        pools=f"{UNIT}/pools.json",
    log:
        f"{LOG}/screen.log",
    benchmark:
        f"{TIME}/screen.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("matrix")
    resources:
        **needs("matrix"),
    params:
        classes=classes_of,
        recipe=settings("aliquots", "folds", "genes", "impute"),
        files=digest(lambda wildcards: gene_files(recipe_of(wildcards).genes, {})),
        horizons=QUESTION.horizons,
        adjusting=lambda wildcards: QUESTION.covariates * recipe_of(wildcards).adjust_for_covariates,
        shared=lambda wildcards: recipe_of(wildcards).shared_scale,
        pool=lambda wildcards: recipe_of(wildcards).search.pool_size,
        seed=seed_of,
        code=code("screen"),
    script:
        "../scripts/screen.py"


# A selector x classifier cell, a part of a long one, or several short ones.
rule search:
    input:
        matrix=MATRIX,
        comparison=COMPARISON,
        pools=f"{UNIT}/pools.json",
    output:
        f"{UNIT}/searches/{{job}}.npz",
    log:
        f"{LOG}/search.{{job}}.log",
    benchmark:
        f"{TIME}/search.{{job}}.tsv"
    priority: lambda wildcards: packing(wildcards).priority(wildcards.job)
    conda:
        PYTHON
    threads: share("search")
    resources:
        **needs("search"),
    params:
        work=search_work,
        recipe=settings("impute"),
        seed=seed_of,
        code=code("search"),
    script:
        "../scripts/search.py"


rule consensus:
    input:
        searches=searches,
        pools=f"{UNIT}/pools.json",
    output:
        f"{UNIT}/ballots.json",
    log:
        f"{LOG}/consensus.log",
    benchmark:
        f"{TIME}/consensus.tsv"
    priority: AFTER_SEARCHES
    conda:
        PYTHON
    threads: share("light")
    resources:
        **needs("light"),
    params:
        voting=lambda wildcards: dump(
            recipe_of(wildcards).consensus, "round_share", "most_frequent"
        ),
        seed=seed_of,
        code=code("consensus"),
    script:
        "../scripts/consensus.py"
