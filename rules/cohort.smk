# Download, read, normalise, and plan the comparisons.


# Fill the download cache. After this, no job needs a network.
rule fetch:
    input:
        [downloads({"outside": name}) for name in [None, *STUDY.validation]],
        GENE_SETS,
    localrule: True


rule download:
    output:
        # Temporary, so that the cache is checked again whenever a reader has to run.
        temp("work/downloads/{what}.json"),
    log:
        "work/logs/download.{what}.log",
    localrule: True
    conda:
        "../envs/r.yaml"
        if any(own.gdc and own.gdc.client != "api" for own in STUDY.sources())
        else PYTHON
    resources:
        mem_mb=memory(500, 0),
    params:
        wanted=wanted_downloads,
    script:
        "../scripts/download.py"


rule cohort:
    input:
        downloads,
    output:
        multiext("work/cohort/", *COHORT_FILES),
    log:
        "work/logs/cohort.log",
    benchmark:
        "work/times/cohort.tsv"
    conda:
        PYTHON
    threads: min(2, usable_cores())
    resources:
        mem_mb=memory(700, 10, source_mb),
        runtime=minutes(10, 30, source_mb),
    params:
        reading=reading,
        code=code("cohort"),
    script:
        "../scripts/cohort.py"


use rule cohort as outside_cohort with:
    output:
        multiext("work/outside/{outside}/", *COHORT_FILES),
    log:
        "work/logs/outside.{outside}.log",
    benchmark:
        "work/times/outside.{outside}.tsv"


rule normalise:
    input:
        rules.cohort.output,
    output:
        matrix=MATRIX,
        genes=GENES,
        samples="work/normalised/samples.parquet",
        record="work/normalised/normalisation.json",
        frozen="work/normalised/frozen.json",
    log:
        "work/logs/normalise.log",
    benchmark:
        "work/times/normalise.tsv"
    conda:
        "../envs/r.yaml" if STUDY.normalise.engine == "edger" else PYTHON
    resources:
        mem_mb=memory(700, 12, source_mb),
        runtime=minutes(10, 30, source_mb),
    params:
        normalise=dump(STUDY.normalise),
        code=code("normalise"),
    script:
        "../scripts/normalise.py"


rule find_groups:
    input:
        matrix=MATRIX,
        samples=SAMPLES,
    output:
        "work/groups.npz",
    log:
        "work/logs/find_groups.log",
    benchmark:
        "work/times/find_groups.tsv"
    conda:
        PYTHON
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(5, 10),
    params:
        code=code("find_groups"),
    script:
        "../scripts/find_groups.py"


# Cross-check everything before long work, and name the comparisons.
checkpoint plan:
    input:
        cohort=rules.cohort.output,
        genes=GENES,
        record=rules.normalise.output.record,
        groups="work/groups.npz",
        outside=expand("work/outside/{name}/genes.parquet", name=STUDY.validation),
        gene_sets=GENE_SETS,
    output:
        PLAN,
    log:
        "work/logs/plan.log",
    benchmark:
        "work/times/plan.tsv"
    localrule: True
    conda:
        PYTHON
    resources:
        mem_mb=memory(500, 3),
        # A resource, not a param: another core count is no reason to run again.
        forecast_cores=lambda wildcards: cores(),
    params:
        study=STUDY.model_dump(mode="json", exclude={"services", "out", "name"}, exclude_unset=True),
        files=file_fingerprint(STUDY.enrichment.local_files()),
        code=code("plan"),
    script:
        "../scripts/plan.py"
