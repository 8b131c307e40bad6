"""Settings for data that is downloaded, or was downloaded by hand."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

from genequorum.study.base import Settings, UserPath, as_list, beside_study, compiled

GDC_API = "https://api.gdc.cancer.gov"
LIBRARIES = ("reactome", "wikipathways", "hallmark")
PATHWAY_LISTS = ("lung_cancer",)
SERIES = re.compile(r"GSE\d+", re.IGNORECASE)
COUNT_FILE = re.compile(r"[^.].*(star_gene_counts\.tsv|htseq[._]counts(\.txt)?)(\.gz)?")
USUAL_SAMPLE_TYPES = [
    "Primary Tumor",
    "Primary Blood Derived Cancer - Peripheral Blood",
    "Primary Blood Derived Cancer - Bone Marrow",
    "Solid Tissue Normal",
]
PORTAL_NAMES = {
    "sample_sheet": "gdc_sample_sheet*",
    "metadata": "metadata.*json*",
    "clinical": "clinical.*[!n]",  # Not the JSON export.
}


def follow_up_beside(clinical: Path) -> list[Path]:
    """The follow_up.tsv that was unpacked with a clinical.tsv, if any."""
    visits = clinical.with_name(clinical.name.replace("clinical.tsv", "follow_up.tsv"))
    return [visits] if visits != clinical and visits.is_file() else []


def _name_or_path(names: str) -> BeforeValidator:
    """Text that matches `names` stays a name, in lower case; the rest becomes a full path."""

    def resolve(value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str | Path):
            return value
        if re.fullmatch(names, str(value).strip(), re.IGNORECASE):
            return str(value).strip().lower()
        return str(beside_study(Path(value), info))

    return BeforeValidator(resolve)


def _upper_series(entry: str) -> str:
    return entry.upper() if SERIES.fullmatch(entry) else entry


def _one_group(pattern: str) -> str:
    if not compiled(pattern).groups:
        raise ValueError("put the part to keep in parentheses, as in '(Control|Treated)'")
    return pattern


def _default_cache() -> Path:
    return Path(os.environ.get("GENEQUORUM_CACHE") or user_cache_path("genequorum")).absolute()


def _accession(pattern: str) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, to_upper=True, pattern=f"(?i)^{pattern}$")


Listed = BeforeValidator(as_list)
Address = Annotated[
    str,
    StringConstraints(pattern=r"""^https?://[^\s"'\\]+$"""),
    AfterValidator(lambda address: address.rstrip("/")),
]
Project = Annotated[str, _accession(r"[A-Z][A-Z0-9_.-]*")]
Platform = Annotated[str, _accession(r"GPL\d+")]
Series = Annotated[str, _name_or_path(SERIES.pattern), AfterValidator(_upper_series)]
Library = Annotated[str, _name_or_path("|".join(LIBRARIES))]
PathwayList = Annotated[str, _name_or_path("|".join(PATHWAY_LISTS))]


class Services(Settings):
    """Addresses of the public services, and the download cache."""

    cache: UserPath = Field(default_factory=_default_cache)
    """The download folder, shared by all studies. Default: $GENEQUORUM_CACHE, else the user's."""
    annotation: bool = False
    """Download gene annotation for local data too: NCBI's human genes, or a GEO platform."""
    gdc: Address = GDC_API
    """The GDC API."""
    geo: Address = "https://ftp.ncbi.nlm.nih.gov/geo"
    """GEO's file server, which has series matrices and curated platform tables."""
    ncbi: Address = "https://www.ncbi.nlm.nih.gov/geo"
    """GEO's web site, which has RNA-seq counts and the other platform tables."""
    gene_info: Address | None = None
    """NCBI's human `gene_info` file. Default: its usual place on the server that `geo` names."""
    reactome: Address = "https://reactome.org/download/current/ReactomePathways.gmt.zip"
    """Reactome's zipped GMT file."""
    wikipathways: Address = "https://data.wikipathways.org/current/gmt"
    """The folder that lists WikiPathways' GMT files."""
    hallmark: Address = (
        "https://data.broadinstitute.org/gsea-msigdb/msigdb/release/2023.1.Hs/"
        "h.all.v2023.1.Hs.symbols.gmt"
    )
    """MSigDB's Hallmark GMT file."""
    connections: int = Field(6, ge=1, le=8)
    """Files downloaded at the same time."""
    attempts: int = Field(10, ge=1)
    """Tries for each request before giving up. With the default waits, they span four minutes."""
    retry_seconds: float = Field(1.0, ge=0)
    """The wait after a first failure. It doubles with each further one, up to a minute,
    unless the server asks for a longer one."""


class GdcSource(Settings):
    """A TCGA project, downloaded or already on disk."""

    project: Project | None = None
    """The project, such as TCGA-LUAD. What is not on disk is downloaded."""
    client: Literal["api", "tcgabiolinks"] = "api"
    """What downloads the count files. `tcgabiolinks` needs R; the result is the same."""
    folder: UserPath | None = None
    """Count files on disk: a GDCdata folder, or a portal cart, unpacked or as its archive."""
    sample_sheet: UserPath | None = None
    """The cart's sample sheet. Default: the one in `folder`."""
    metadata: UserPath | None = None
    """The cart's metadata JSON, with aliquot barcodes. Default: the one in `folder`."""
    clinical: UserPath | None = None
    """The cart's clinical.tsv, or the archive that holds it. Default: the one in `folder`."""
    stage_field: str | None = None
    """The diagnosis field with the stage. Default: the one that the project mostly uses."""
    sample_types: Annotated[list[str], Listed] = Field(USUAL_SAMPLE_TYPES, min_length=1)
    """The sample types to read. Others include Metastatic and Recurrent Tumor."""

    @model_validator(mode="after")
    def _has_counts(self) -> Self:
        if not (self.project or self.folder):
            raise ValueError("give `project` (such as TCGA-LUAD) or `folder`")
        if not self.folder and (self.sample_sheet or self.metadata):
            raise ValueError("`sample_sheet` and `metadata` describe a cart: give its `folder` too")
        return self

    def portal_files(self, kind: str) -> list[Path]:
        """The file given for a key of PORTAL_NAMES, else those with its usual name."""
        if given := getattr(self, kind):
            return [given]
        if self.folder and self.folder.is_dir():
            found = sorted(self.folder.glob(PORTAL_NAMES[kind]))
            return [path / "clinical.tsv" if path.is_dir() else path for path in found]
        return []

    def descriptions(self) -> list[Path]:
        """The cart's tables that say which sample each file holds."""
        return self.portal_files("metadata") + self.portal_files("sample_sheet")

    def count_files(self) -> list[Path]:
        """The count files under `folder`, or `folder` itself if it is no folder."""
        if not self.folder or not self.folder.is_dir():
            return [self.folder] if self.folder else []
        tree = os.walk(self.folder, followlinks=True)
        return sorted(
            Path(at, n) for at, _, names in tree for n in names if COUNT_FILE.fullmatch(n)
        )

    def local_files(self) -> list[Path]:
        tables = [path for kind in PORTAL_NAMES for path in self.portal_files(kind)]
        visits = [own for path in self.portal_files("clinical") for own in follow_up_beside(path)]
        return self.count_files() + tables + visits


class GeoSource(Settings):
    """One or more GEO series, downloaded or already on disk."""

    series: Annotated[list[Series], Listed, Field(min_length=1)]
    """Accessions (GSE10072) or series matrix files. Several are merged on common genes."""
    platform: Annotated[list[Platform], Listed] = Field([])
    """The platforms to read (GPL96), where a series has several."""
    annotation: UserPath | dict[Platform, UserPath] | None = None
    """A probe table on disk, or one for each platform. Default for accessions: GEO's."""
    from_title: dict[str, Annotated[str, AfterValidator(_one_group)]] = Field({})
    """New columns, each the first group of a regular expression found in the sample title."""

    def annotation_file(self, platform: str) -> Path | None:
        given = self.annotation
        return given.get(platform) if isinstance(given, dict) else given

    def local_files(self) -> list[Path]:
        given = self.annotation
        tables = list(given.values()) if isinstance(given, dict) else as_list(given or [])
        return [Path(entry) for entry in self.series if not SERIES.fullmatch(entry)] + tables


class Enrichment(Settings):
    """Pathway enrichment of each gene list."""

    gene_sets: Annotated[list[Library], Listed] = Field([])
    """Libraries by name (reactome, wikipathways, hallmark) or GMT paths."""
    gene_table: UserPath | None = None
    """A table of ids and symbols that translates GMT files of Entrez or Ensembl ids."""
    min_size: int = Field(5, ge=1)
    """Sets with fewer genes among those that passed the filter are not tested."""
    max_size: int = Field(500, ge=1)
    """Sets with more genes among those that passed the filter are not tested."""
    alpha: float = Field(0.05, gt=0, le=1)
    """A pathway is enriched when its Benjamini-Hochberg adjusted p is at most this."""
    pathways_of_interest: PathwayList | None = None
    """A text file of pathway names, or `lung_cancer`. Their enriched genes are the biomarkers."""

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.min_size > self.max_size:
            raise ValueError("`min_size` is above `max_size`")
        return self

    def named_libraries(self) -> list[str]:
        return [entry for entry in self.gene_sets if entry in LIBRARIES]

    def local_files(self) -> list[Path]:
        entries = filter(None, [*self.gene_sets, self.pathways_of_interest, self.gene_table])
        return [Path(entry) for entry in entries if entry not in LIBRARIES + PATHWAY_LISTS]
