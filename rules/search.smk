# Split, screen, search and vote.


rule splits:
    input:
        samples=SAMPLES,
        genes=GENES,
        groups="work/groups.npz",
        outside=lambda wildcards: expand(
            "work/outside/{name}/genes.parquet", name=recipe_of(wildcards).genes.measured_in
        ),
    output:
        f"{UNIT}/design.npz",
    log:
        f"{LOG}/splits.log",
    benchmark:
        f"{TIME}/splits.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(500, 0),
        runtime=minutes(5, 0),
    params:
        classes=classes_of,
        recipe=settings("aliquots", "folds", "genes"),
        seed=seed_of,
        code=code("splits"),
    script:
        "../scripts/splits.py"


rule screen:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
    output:
        f"{UNIT}/pools.npz",
    log:
        f"{LOG}/screen.log",
    benchmark:
        f"{TIME}/screen.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(400, 5),
        runtime=minutes(5, 10),
    params:
        search=lambda wildcards: dump(recipe_of(wildcards).search, "space", "pool"),
        recipe=settings("folds", "impute"),
        code=code("screen"),
    script:
        "../scripts/screen.py"


rule search:
    input:
        matrix=MATRIX,
        design=f"{UNIT}/design.npz",
        pools=f"{UNIT}/pools.npz",
    output:
        f"{UNIT}/searches/{{selector}}/{{classifier}}.{{chunk}}.npz",
    log:
        f"{LOG}/search.{{selector}}.{{classifier}}.{{chunk}}.log",
    benchmark:
        f"{TIME}/search.{{selector}}.{{classifier}}.{{chunk}}.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=search_memory,
        runtime=search_minutes,
    params:
        search=one_search,
        impute=lambda wildcards: recipe_of(wildcards).impute,
        chunk=chunk_of,
        seed=seed_of,
        code=code("search"),
    script:
        "../scripts/search.py"


rule consensus:
    input:
        searches=searches,
        pools=f"{UNIT}/pools.npz",
    output:
        f"{UNIT}/ballots.json",
    log:
        f"{LOG}/consensus.log",
    benchmark:
        f"{TIME}/consensus.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(500, 1),
        runtime=minutes(5, 0),
    params:
        consensus=lambda wildcards: dump(
            recipe_of(wildcards).consensus, "round_share", "most_frequent"
        ),
        seed=seed_of,
        code=code("consensus"),
    script:
        "../scripts/consensus.py"
