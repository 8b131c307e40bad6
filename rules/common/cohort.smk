# Inputs and settings of the rules that read cohorts.

from genequorum.source.paths import local_files
from genequorum.workflow.fingerprint import file_fingerprint

COHORT_FILES = (
    "values.npy",
    "genes.parquet",
    "samples.parquet",
    "columns.parquet",
    "dropped.parquet",
    "cohort.json",
)
DIGESTS = Path("work/digests.json")
GENE_SETS = ["work/downloads/gene_sets.json"] if STUDY.enrichment.named_libraries() else []


def gene_sets_to_retry():
    """As a target, the download runs again, and so does all that follows from it."""
    about = Path(layout.ABOUT)
    return GENE_SETS if about.exists() and read_json(about).get("missing_gene_sets") else []


def cohort_of(wildcards):
    """The study's own cohort, or one of its external cohorts."""
    name = wildcards.get("external")
    return STUDY.validation[name] if name else STUDY


def downloads(wildcards):
    source = cohort_of(wildcards).source
    if source.gdc or source.geo or STUDY.services.annotation:
        name = wildcards.get("external")
        return f"work/downloads/{f'external.{name}' if name else 'cohort'}.json"
    return []


def wanted_downloads(wildcards):
    if wildcards.what == "gene_sets":
        # A local table without symbols needs an annotation to meet a named library.
        sources = [STUDY.source] if STUDY.source.expression else []
        return {"sources": [dump(own) for own in sources], "enrichment": dump(STUDY.enrichment)}
    external = wildcards.what.partition(".")[2]
    return {"sources": [dump(cohort_of({"external": external}).source)]}


def reading(wildcards):
    """Covariates and confounders matter here only where they share a table with the features."""
    source, cohort = cohort_of(wildcards).source, cohort_of(wildcards).cohort
    later = {"positive"}
    if source.samples or not source.expression:
        later |= {"covariates", "confounders"}
    return {
        "source": dump(source),
        "cohort": cohort.model_dump(mode="json", exclude=later),
        "annotation": STUDY.services.annotation,
        "files": file_fingerprint(local_files(source), DIGESTS),
    }


def gene_set_files(wildcards):
    return file_fingerprint(STUDY.enrichment.local_files(), DIGESTS)


def external_genes(names):
    return expand("work/external/{name}/genes.parquet", name=names)


@cache
def source_mb():
    """Roughly the matrix that the largest source holds."""
    sizes = [
        sum(path.stat().st_size * (4 if path.suffix == ".gz" else 1) for path in local_files(own))
        for own in STUDY.sources()
        if not own.gdc
    ]
    remote = any(own.gdc or own.geo for own in STUDY.sources())
    return max([300 if remote else 0, *(size / 1e6 for size in sizes)])
