# Inputs and settings of the rules that read cohorts.

from genequorum.source.paths import local_files
from genequorum.source.quantifiers import by_name
from genequorum.study.genes import Genes, gene_files
from genequorum.workflow.fingerprint import file_fingerprint
from genequorum.workflow.ownership import written_tables

COHORT_FILES = (
    "values.npy",
    "undetected.npy",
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
    about = Path(layout.ABOUT_GENE_SETS)
    ours = layout.ABOUT_GENE_SETS in written_tables(Path())
    return GENE_SETS if ours and about.exists() and read_json(about)["missing_gene_sets"] else []


def entries_of(wildcards):
    """The study's training cohorts, or one of its external cohorts."""
    name = wildcards.get("external")
    return {name: EXTERNAL[name]} if name else TRAINING


def downloads(wildcards):
    sources = [own.source for own in entries_of(wildcards).values()]
    if any(own.gdc or own.geo for own in sources) or STUDY.services.annotation:
        name = wildcards.get("external")
        return f"work/downloads/{f'external.{name}' if name else 'cohort'}.json"
    return []


def wanted_downloads(wildcards):
    entries = entries_of({"external": wildcards.what.partition(".")[2]})
    wanted = {"sources": [dump(own.source) for own in entries.values()]}
    # A local table without symbols needs an annotation to meet a named library.
    return wanted | (
        {"enrichment": dump(STUDY.enrichment)} if wildcards.what == "gene_sets" else {}
    )


def as_read(entry):
    """Covariates and confounders matter here only where they share a table with the features."""
    later = {"positive", "horizons"}
    if entry.source.samples or not entry.source.expression:
        later |= {"covariates", "confounders"}
    return {
        "source": dump(entry.source),
        "cohort": entry.cohort.model_dump(mode="json", exclude=later),
    }


def reading(wildcards):
    entries = entries_of(wildcards)
    files = [path for own in entries.values() for path in local_files(own.source)]
    return {
        "entries": {name: as_read(own) for name, own in entries.items()},
        "order": list(entries),
        "annotation": STUDY.services.annotation,
        "files": file_fingerprint(files, DIGESTS),
    }


def digest(files):
    """`files` is a function of the wildcards."""
    return lambda wildcards: file_fingerprint(files(wildcards), DIGESTS)


def external_genes(names):
    return expand("work/external/{name}/genes.parquet", name=names)


def matrix_bytes(path):
    """A quantifier's line is mostly ids and lengths, and gives one number."""
    unpacked = path.stat().st_size * (4 if path.suffix == ".gz" else 1)
    return unpacked / 15 if by_name(path.name) else unpacked


@cache
def source_mb():
    """Roughly the matrix that the sources hold."""
    sizes = [sum(map(matrix_bytes, local_files(own))) for own in STUDY.sources() if not own.gdc]
    remote = any(own.gdc or own.geo for own in STUDY.sources())
    return max(300 if remote else 0, sum(sizes) / 1e6)
