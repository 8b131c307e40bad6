# Download, read, normalise, and plan the comparisons.


# Fill the download cache. After this, no job needs a network.
rule fetch:
    input:
        [downloads({"external": name}) for name in [None, *STUDY.validation]],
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
    threads: 0  # it waits for a network, perhaps for minutes, and must not keep a core from work
    resources:
        mem_mb=500,
    params:
        wanted=wanted_downloads,
    script:
        "../scripts/download.py"


rule cohort:
    input:
        downloads,
    output:
        multiext("work/cohort/", *COHORT_FILES),
        directory("work/cohort/parts"),
    log:
        "work/logs/cohort.log",
    benchmark:
        "work/times/cohort.tsv"
    conda:
        PYTHON
    threads: share("read")
    resources:
        **needs("read"),
    params:
        reading=reading,
        code=code("cohort"),
    script:
        "../scripts/cohort.py"


use rule cohort as external_cohort with:
    output:
        multiext("work/external/{external}/", *COHORT_FILES),
    log:
        "work/logs/external.{external}.log",
    benchmark:
        "work/times/external.{external}.tsv"


# Filter, apply TMM, and find the samples that must share a fold.
rule normalise:
    input:
        rules.cohort.output,
    output:
        matrix=MATRIX,
        genes=GENES,
        samples=SAMPLES,
        record="work/normalised/normalisation.json",
        frozen="work/normalised/frozen.json",
    log:
        "work/logs/normalise.log",
    benchmark:
        "work/times/normalise.tsv"
    conda:
        "../envs/r.yaml"
        if any(own.normalise.engine == "edger" for own in TRAINING.values())
        else PYTHON
    threads: share("read")
    resources:
        **needs("read"),
    params:
        normalise={name: dump(own.normalise) for name, own in TRAINING.items()},
        code=code("normalise"),
    script:
        "../scripts/normalise.py"


# Cross-check everything before long work, and name the comparisons.
checkpoint plan:
    input:
        cohort=rules.cohort.output,
        genes=GENES,
        samples=SAMPLES,
        record=rules.normalise.output.record,
        external=external_genes(STUDY.validation),
    output:
        PLAN,
    log:
        "work/logs/plan.log",
    benchmark:
        "work/times/plan.tsv"
    priority: AFTER_SEARCHES
    localrule: True
    conda:
        PYTHON
    threads: share("light")
    resources:
        **needs("light"),
        # A resource, not a param: another core count is no reason to run again.
        forecast_cores=cores,
    params:
        study=given(
            STUDY.model_dump(mode="json", exclude={"services", "out", "name"}, exclude_unset=True)
        ),
        files=digest(lambda wildcards: settings_files(STUDY)),
        code=code("plan"),
    script:
        "../scripts/plan.py"
